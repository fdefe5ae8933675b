// The part of a Thread that describes the operating system's thread.
#pragma once

#include <cstddef>
#include <cstdint>

namespace moka {

struct RedirectedAccess;

struct OsThread {
  // The room below the stack limit, for the VM, native code, and the frames that a deoptimisation builds.
  static constexpr size_t kStackReserve = size_t{96} * 1024;

  int id = 0;                // Zero until the thread runs.
  uintptr_t stackStart = 0;  // The lowest usable address.
  uintptr_t stackEnd = 0;
  uintptr_t realStackLimit = 0;  // Java code that goes below it throws StackOverflowError.

  // Memory for the handlers of faults. It is mapped once, and passes to the next thread that reuses the Thread.
  struct FaultMemory {
    char* signalStack = nullptr;
    RedirectedAccess* redirectedAccess = nullptr;  // Null until it is first needed.
  } faultMemory;
};

}  // namespace moka
