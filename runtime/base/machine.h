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

// Reads the lowest limits that a process's control groups, or their ancestors, set. It knows cgroups of versions 1 and
// 2. `process` is a folder such as /proc/self.
ContainerLimits readContainerLimits(const std::string& process);

// Whether a control group limits the memory or the processors of this process.
bool isLimitedByContainer();

inline constexpr uint64_t kNoLimit = UINT64_MAX;

// The machine's physical memory, or the container's limit if that is lower.
uint64_t memoryBytes();
// How much memory the process may map, whether it touches it or not. This is the lower of `ulimit -v` and `ulimit -d`,
// or kNoLimit.
uint64_t addressSpaceBytes();
// Limits the number of malloc's arenas, so that they take at most a 16th of addressSpaceBytes(). Each maps 64 MB, and
// glibc would otherwise make up to 8 for each processor.
void fitMallocToAddressSpace();

// Has malloc take the megabyte that start-up needs at once. In any thread but the first, glibc would grow its heap one
// page at a time, each with a system call and a fault.
void growMallocHeap();

// How many processors the process may keep busy. A container's CPU quota may make that a fraction.
double processorShare();
// processorShare(), rounded up.
int processorCount();

// The processor time that the process, or the calling thread, has used so far. Each makes a system call.
int64_t processCpuNanos();
int64_t threadCpuNanos();

}  // namespace moka::machine
