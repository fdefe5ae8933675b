// Asks the kernel for the process's limits, and reads those of its control groups from /proc and the cgroup mounts.
#include "runtime/base/machine.h"

#include <malloc.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <array>
#include <cmath>
#include <cstdlib>
#include <ctime>
#include <fstream>
#include <memory>
#include <vector>

#include "runtime/base/flags.h"
#include "runtime/base/text.h"

namespace moka::machine {
namespace {

// One line of /proc/PID/cgroup: the group that the process belongs to in one hierarchy. In version 2 the list of
// controllers is empty.
struct Membership {
  std::string controllers;
  std::string path;
};

// The memberships that can limit memory or processors.
std::vector<Membership> readMemberships(const std::string& process) {
  std::vector<Membership> memberships;
  std::ifstream file(process + "/cgroup");
  for (std::string line; std::getline(file, line);) {
    std::string_view rest = line;
    takeUntil(rest, ':');
    std::string controllers(takeUntil(rest, ':'));
    if (controllers.empty() || listHas(controllers, ',', "memory") || listHas(controllers, ',', "cpu")) {
      memberships.push_back({controllers, std::string(rest)});
    }
  }
  return memberships;
}

// Lowers `limits` to those that are set in one group's folder. A file that is missing, or that says "max" or -1, sets
// no limit.
void applyGroupLimits(ContainerLimits& limits, const std::string& group, bool isVersion2) {
  int64_t bytes = 0;
  int64_t quota = 0;
  int64_t period = 0;
  std::ifstream(group + (isVersion2 ? "/memory.max" : "/memory.limit_in_bytes")) >> bytes;
  std::ifstream(group + (isVersion2 ? "/cpu.max" : "/cpu.cfs_quota_us")) >> quota >> period;
  if (quota > 0 && !isVersion2) std::ifstream(group + "/cpu.cfs_period_us") >> period;
  if (bytes > 0) limits.memoryBytes = std::min<uint64_t>(limits.memoryBytes, bytes);
  if (quota > 0 && period > 0) {
    limits.processors = std::min(limits.processors, static_cast<double>(quota) / static_cast<double>(period));
  }
}

ContainerLimits ownLimits() {
  if (!flags::UseContainerSupport) return {};
  static const ContainerLimits kLimits = readContainerLimits("/proc/self");
  return kLimits;
}

int64_t nanosOn(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return time.tv_sec * 1'000'000'000 + time.tv_nsec;
}

}  // namespace

ContainerLimits readContainerLimits(const std::string& process) {
  ContainerLimits limits;
  std::vector<Membership> memberships = readMemberships(process);
  std::ifstream mounts(process + "/mountinfo");
  // A line is "ID PARENT DEVICE ROOT MOUNT-POINT OPTIONS... - TYPE SOURCE CONTROLLERS".
  for (std::string line; std::getline(mounts, line);) {
    size_t dash = line.find(" - cgroup");
    if (dash == line.npos) continue;
    bool isVersion2 = line.find(" - cgroup2 ") == dash;
    std::string_view options = std::string_view(line).substr(line.rfind(' ') + 1);
    std::string_view fields = line;
    for (int skipped = 0; skipped < 3; skipped++) takeUntil(fields, ' ');
    std::string_view root = takeUntil(fields, ' ');
    std::string mountPoint(takeUntil(fields, ' '));

    for (const Membership& membership : memberships) {
      std::string_view controllers = membership.controllers;
      if (isVersion2 ? !controllers.empty() : !listHas(options, ',', takeUntil(controllers, ','))) continue;
      // Visit each group from the mount point down to the process's own. In a container, the mount may show only the
      // part of the hierarchy below `root`, so that prefix is dropped from the path.
      std::string_view below = membership.path;
      below = below.starts_with(root) ? below.substr(root.size()) : "";
      if (below.starts_with('/')) below.remove_prefix(1);
      for (std::string group = mountPoint;; group.append("/").append(takeUntil(below, '/'))) {
        applyGroupLimits(limits, group, isVersion2);
        if (below.empty()) break;
      }
    }
  }
  return limits;
}

bool isLimitedByContainer() {
  auto physicalBytes = static_cast<uint64_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  return ownLimits().memoryBytes < physicalBytes || std::isfinite(ownLimits().processors);
}

uint64_t memoryBytes() {
  return std::min<uint64_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE), ownLimits().memoryBytes);
}

uint64_t addressSpaceBytes() {
  static_assert(RLIM_INFINITY == kNoLimit);
  rlimit all{kNoLimit, kNoLimit};
  rlimit writable = all;
  getrlimit(RLIMIT_AS, &all);
  getrlimit(RLIMIT_DATA, &writable);
  return std::min(all.rlim_cur, writable.rlim_cur);
}

void fitMallocToAddressSpace() {
  constexpr uint64_t kArenaBytes = uint64_t{64} << 20;
  uint64_t arenas = std::max<uint64_t>(addressSpaceBytes() / 16 / kArenaBytes, 1);
  if (arenas >= uint64_t{8} * sysconf(_SC_NPROCESSORS_ONLN) || std::getenv("MALLOC_ARENA_MAX") != nullptr) return;
  mallopt(M_ARENA_MAX, static_cast<int>(arenas));
}

// The blocks are too small to be mapped apart. One more stays behind them, or freeing them would shrink the heap again.
void growMallocHeap() {
  constexpr size_t kPage = 4096;
  constexpr size_t kBlockBytes = 30 * kPage;
  std::array<std::unique_ptr<char[]>, 9> blocks;
  for (auto& block : blocks) {
    block = std::make_unique_for_overwrite<char[]>(kBlockBytes);
    char* firstPage = block.get() + -reinterpret_cast<uintptr_t>(block.get()) % kPage;
    madvise(firstPage, kBlockBytes - kPage, MADV_POPULATE_WRITE);
  }
  [[maybe_unused]] static void* volatile behind = std::malloc(4 * kPage);
}

double processorShare() {
  if (flags::ActiveProcessorCount > 0)
    return static_cast<double>(std::min<int64_t>(flags::ActiveProcessorCount, INT32_MAX));
  cpu_set_t allowed;
  long count =
      sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : sysconf(_SC_NPROCESSORS_ONLN);
  return std::min(static_cast<double>(count), ownLimits().processors);
}

int processorCount() { return static_cast<int>(std::ceil(processorShare())); }

int64_t processCpuNanos() { return nanosOn(CLOCK_PROCESS_CPUTIME_ID); }
int64_t threadCpuNanos() { return nanosOn(CLOCK_THREAD_CPUTIME_ID); }

}  // namespace moka::machine
