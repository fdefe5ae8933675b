// The VM functions that lowered code calls when its fast path fails. ClassOracle::addressOf() gives their addresses.
#pragma once

#include <cstdint>

namespace moka::jit {

// The comments give each function's arguments. In moka-opt, which has no VM, the enumerator's value stands for the
// address.
enum class SlowPath : uint8_t {
  // Stubs, which may stop for a safepoint or throw.
  CheckStack = 1,
  Poll,
  NewInstance,              // Class*
  NewInstanceWantingStack,  // The same, and gives the thread an object stack if it has none.
  NewArray,                 // Class*, length
  NewArrayWantingStack,
  EnterMonitor,  // object
  // Leaves: plain C++ functions that never reach a safepoint.
  TryEnterMonitor,    // Thread*, object; yields whether it has the lock, which is inflated or has become biased
  ExitMonitor,        // Thread*, object
  SettleBiasedEnter,  // Thread*; yields whether it has the lock
  SettleBiasedExit,   // Thread*, object
  MarkElements,       // array, two indexes as I64s, which may be in either order and out of bounds
};

}  // namespace moka::jit
