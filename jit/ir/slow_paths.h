// What lowered code calls in the VM when its own instructions will not do. ClassOracle gives the addresses.
#pragma once

#include <cstdint>

namespace moka::jit {

// Without a VM, the address of each is its number here.
enum class SlowPath : uint8_t {
  // Stubs, which may stop for a safepoint or throw.
  CheckStack = 1,
  Poll,
  NewInstance,              // Class*
  NewInstanceWantingStack,  // The same, and gives the thread an object stack if it has none.
  NewArray,                 // Class*, length
  NewArrayWantingStack,
  EnterMonitor,  // object
  // Leaves.
  TryEnterInflatedMonitor,  // Thread*, object; yields whether it has the lock
  ExitMonitor,              // Thread*, object
};

}  // namespace moka::jit
