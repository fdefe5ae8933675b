// The memory and processors that this process may use, which in a container are fewer than the host has.
#pragma once

#include <cstdint>
#include <limits>
#include <string>

namespace moka::machine {

struct ContainerLimits {
  static constexpr uint64_t kNone = UINT64_MAX;

  uint64_t memoryBytes = kNone;
  double processors = std::numeric_limits<double>::infinity();  // The CPU quota.
};

// The tightest limits of a process's control groups and their ancestors, in version 1 or 2. `process` is a folder such
// as /proc/self.
ContainerLimits readContainerLimits(const std::string& process);

inline constexpr uint64_t kNoLimit = UINT64_MAX;

uint64_t memoryBytes();
// How much the process may map, touched or not: the lower of `ulimit -v` and `ulimit -d`, or kNoLimit.
uint64_t addressSpaceBytes();
// Each arena of malloc maps 64 MB, and there may be 8 for each processor. Keeps them to a 16th of the address space.
void fitMallocToAddressSpace();

double processorShare();  // A quota may make it a fraction.
int processorCount();     // The same, rounded up.

// The processor time used so far. Each takes a system call.
int64_t processCpuNanos();
int64_t threadCpuNanos();  // Of the calling thread.

}  // namespace moka::machine
