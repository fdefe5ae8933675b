// The memory and processors that this process may use, which in a container are fewer than the host has.
#pragma once

#include <cstdint>
#include <string>

namespace moka::machine {

struct ContainerLimits {
  static constexpr uint64_t kNone = UINT64_MAX;

  uint64_t memoryBytes = kNone;
  uint64_t processors = kNone;  // The CPU quota, rounded up.
};

// The tightest limits of a process's control groups and their ancestors, in version 1 or 2. `process` is a folder such
// as /proc/self.
ContainerLimits readContainerLimits(const std::string& process);

uint64_t memoryBytes();
int processorCount();

// The processor time used so far. Each takes a system call.
int64_t processCpuNanos();
int64_t threadCpuNanos();  // Of the calling thread.

}  // namespace moka::machine
