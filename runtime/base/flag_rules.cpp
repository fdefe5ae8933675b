// flags::finish(): the defaults that depend on the machine, and the ranges that the flags must keep to.
#include <fmt/core.h>

#include <algorithm>

#include "runtime/base/descriptive_flags.h"
#include "runtime/base/flag_table.h"
#include "runtime/base/heap_flags.h"
#include "runtime/base/machine.h"
#include "runtime/base/process_flags.h"
#include "runtime/base/threshold_flags.h"

namespace moka::flags {
namespace {

constexpr size_t kMegabyte = 1 << 20;
constexpr size_t kGigabyte = 1 << 30;

template <typename... Args>
Outcome invalid(fmt::format_string<Args...> format, Args&&... args) {
  return {Outcome::Invalid, fmt::format(format, std::forward<Args>(args)...)};
}

size_t wholeMegabytes(size_t bytes) { return bytes & ~(kMegabyte - 1); }

// The largest default heap under `ulimit -v`: half of the limit, as in HotSpot. Code, metadata and threads need
// addresses too, so the share falls to a quarter as the limit falls below 4 GB.
size_t heapWithinAddressLimit() {
  size_t limit = machine::addressSpaceBytes();
  return wholeMegabytes(std::clamp(limit - std::min(limit, 2 * kGigabyte), limit / 4, limit / 2));
}

// Under `ulimit -v`, shrinks the reservations that the options leave open.
void fitToAddressLimit() {
  size_t limit = machine::addressSpaceBytes();
  if (limit == machine::kNoLimit) return;
  if (!wasSet("ReservedCodeCacheSize")) {
    ReservedCodeCacheSize = std::clamp(wholeMegabytes(limit / 16), 2 * kMegabyte, ReservedCodeCacheSize);
  }
  if (NewSize != 0 || MaxNewSize != 0) return;
  // The young generation's addresses come on top of the maximum heap size. The collector's tables add a 32nd of each.
  size_t taken = MaxHeapSize + MaxHeapSize / 24 + std::min(limit / 3, 2 * kGigabyte);
  size_t room = wholeMegabytes(std::max({limit - std::min(limit, taken), MaxHeapSize / 64, 8 * kMegabyte}));
  if (room < MaxHeapSize / (NewRatio + size_t{1})) MaxNewSize = room;
}

void chooseHeapSizes() {
  constexpr size_t kSmallHeap = 125 * kMegabyte;
  constexpr size_t kLargestCompressedHeap = size_t{22} << 30;
  if (MaxHeapSize != 0 && InitialHeapSize != 0) return;
  auto memory = static_cast<double>(MaxRAM != 0 ? MaxRAM : machine::memoryBytes());
  auto share = [&](double percent) { return wholeMegabytes(static_cast<size_t>(memory * percent / 100)); };
  if (MaxHeapSize == 0) {
    size_t size = std::max(share(MaxRAMPercentage), kSmallHeap);
    if (share(MinRAMPercentage) < kSmallHeap) size = share(MinRAMPercentage);
    if (!wasSet("MaxRAMPercentage") && MaxRAM == 0) size = std::min(size, kLargestCompressedHeap);
    MaxHeapSize = std::max(std::min(size, heapWithinAddressLimit()), InitialHeapSize);
  }
  if (InitialHeapSize == 0) {
    InitialHeapSize = std::min(std::max({share(InitialRAMPercentage), NewSize, 8 * kMegabyte}), MaxHeapSize);
  }
}

Outcome checkHeapTuning() {
  if (NewRatio == 0) return invalid("Invalid NewRatio=0: it must be at least 1");
  if (SurvivorRatio == 0) return invalid("Invalid SurvivorRatio=0: it must be at least 1");
  if (MaxTenuringThreshold > 16)
    return invalid("Invalid MaxTenuringThreshold={}: it must be 0 to 16", MaxTenuringThreshold);
  if (TLABSize != 0 && TLABSize < kMinTlabSize) {
    return invalid("Invalid TLABSize={}: it must be 0, or at least {}", TLABSize, kMinTlabSize);
  }
  if (FieldsAllocationStyle > 2)
    return invalid("Invalid FieldsAllocationStyle={}: it must be 0 to 2", FieldsAllocationStyle);
  if (ContendedPaddingWidth > 8192 || ContendedPaddingWidth % 8 != 0) {
    return invalid("Invalid ContendedPaddingWidth={}: it must be a multiple of 8, from 0 to 8192",
                   ContendedPaddingWidth);
  }
  return {};
}

// With only level 1, CompileThreshold is the first threshold. Without tiers, it includes the first.
void applyCompileThreshold() {
  if (!wasSet("CompileThreshold") || !hasOneCompiledLevel()) return;
  Tier3InvocationThreshold =
      TieredCompilation ? CompileThreshold : std::min(Tier3InvocationThreshold, CompileThreshold / 2);
}

Int highestAvx() {
  return __builtin_cpu_supports("avx512f") ? 3
         : __builtin_cpu_supports("avx2")  ? 2
         : __builtin_cpu_supports("avx")   ? 1
                                           : 0;
}

void fix(std::string_view name, Value truth) {
  Flag& flag = *find(name);
  flag.wasOverruled = flag.setBy != Origin::Default && flag.value() != truth;
  if (flag.wasOverruled) flag.setBy = Origin::Default;
  flag.assign(truth);
  flag.byDefault = truth;
}

}  // namespace

Outcome finish() {
  if (std::max({MaxRAMPercentage, MinRAMPercentage, InitialRAMPercentage}) > 100) {
    return invalid("Invalid MaxRAMPercentage, MinRAMPercentage or InitialRAMPercentage: it must be 0 to 100");
  }
  chooseHeapSizes();
  fitToAddressLimit();
  if (ThreadStackSize == 0) ThreadStackSize = 1024;
  if (MaxHeapSize < 2 * kMegabyte) return invalid("Too small maximum heap: it must be at least 2m");
  if (InitialHeapSize > MaxHeapSize) {
    return invalid("Initial heap size set to a larger value than the maximum heap size");
  }
  if (ThreadStackSize < 136 || ThreadStackSize > kMegabyte) {
    return invalid("Invalid thread stack size {}k: it must be between 136k and 1g", ThreadStackSize);
  }
  if (ReservedCodeCacheSize < 2 * kMegabyte || ReservedCodeCacheSize > 2048 * kMegabyte) {
    return invalid("Invalid ReservedCodeCacheSize={}: it must be between 2m and 2g", ReservedCodeCacheSize);
  }
  ReservedCodeCacheSize = std::min(ReservedCodeCacheSize, 512 * kMegabyte);  // Metadata needs the rest of low memory.
  if (TieredStopAtLevel > 4) return invalid("Invalid TieredStopAtLevel={}: it must be 0 to 4", TieredStopAtLevel);
  if (UseAVX > 3) return invalid("Invalid UseAVX={}: it must be 0 to 3", UseAVX);
  if (TieredStopAtLevel == 0 || CompileThresholdScaling == 0) mode = Mode::Interpreted;
  if (mode == Mode::Compiled) BackgroundCompilation = false;
  if (StressGC != 0 || StressDeopt != 0) VerifyRules = true;
  applyCompileThreshold();
  UseAVX = std::min(UseAVX, highestAvx());
#define X(type, name, value, help) fix(#name, static_cast<type>(value));
  MOKA_FIXED_FLAGS(X)
#undef X
  return checkHeapTuning();
}

}  // namespace moka::flags
