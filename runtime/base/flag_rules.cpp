// The rules that relate flags to each other and to the machine. What concerns one flag alone is in its row in flags.h.
#include "runtime/base/flag_rules.h"

#include <algorithm>

#include "runtime/base/flag_table.h"
#include "runtime/base/machine.h"
#include "runtime/base/text.h"
#include "runtime/base/x86/cpu_features.h"

namespace moka::flags {
namespace {

constexpr size_t kMegabyte = 1 << 20;
constexpr size_t kGigabyte = 1 << 30;

size_t wholeMegabytes(size_t bytes) { return bytes & ~(kMegabyte - 1); }

// The largest default heap under `ulimit -v`. It is half of the limit, as in HotSpot. Code, metadata and threads need
// addresses too, so for limits below 4 GB the share shrinks, down to a quarter.
size_t heapWithinAddressLimit() {
  size_t limit = machine::addressSpaceBytes();
  return wholeMegabytes(std::clamp(limit - std::min(limit, 2 * kGigabyte), limit / 4, limit / 2));
}

// Under `ulimit -v`, shrinks the code cache and the young generation to fit, unless options have set their sizes.
void fitToAddressLimit() {
  size_t limit = machine::addressSpaceBytes();
  if (limit == machine::kNoLimit) return;
  if (!wasSet("ReservedCodeCacheSize")) {
    ReservedCodeCacheSize = std::clamp(wholeMegabytes(limit / 16), 2 * kMegabyte, ReservedCodeCacheSize);
  }
  if (NewSize != 0 || MaxNewSize != 0) return;
  // The young generation is reserved in addition to the maximum heap size, so it gets the addresses that are left.
  // `taken` estimates the rest: the heap, the collector's tables, and an allowance for code, metadata and threads.
  size_t taken = MaxHeapSize + MaxHeapSize / 24 + std::min(limit / 3, 2 * kGigabyte);
  size_t room = wholeMegabytes(std::max({limit - std::min(limit, taken), MaxHeapSize / 64, 8 * kMegabyte}));
  if (room < MaxHeapSize / (NewRatio + size_t{1})) MaxNewSize = room;
}

// Chooses the maximum and initial heap sizes, where no option has, as shares of the machine's memory.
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

// Derives the threshold for a method's first compilation from CompileThreshold, if that was set. With only level 1,
// the two are the same. With -XX:-TieredCompilation, the first threshold is only a part of CompileThreshold.
void applyCompileThreshold() {
  if (!wasSet("CompileThreshold") || !hasOneCompiledLevel()) return;
  Tier3InvocationThreshold =
      TieredCompilation ? CompileThreshold : std::min(Tier3InvocationThreshold, CompileThreshold / 2);
}

// Gives a fixed flag the value that is true of Moka, and notes whether an option asked for another.
void fix(Flag& flag, Value truth) {
  flag.wasOverruled = flag.setBy != Origin::Default && flag.value() != truth;
  if (flag.wasOverruled) flag.setBy = Origin::Default;
  flag.assign(truth);
}

// Settles all the fixed flags. For most, the truth is the default in their row. A few depend on other flags.
void fixDescriptiveFlags() {
  bool hasLevel4 = TieredStopAtLevel == 4;
  find("UseEmptySlotsInSupers")->byDefault = CompactFields;
  find("MinHeapSize")->byDefault = InitialHeapSize;
  find("UseCompiler")->byDefault = mode != Mode::Interpreted;
  find("CICompilerCount")->byDefault = Int{TieredCompilation && hasLevel4 ? 2 : 1};
  find("UseSuperWord")->byDefault = hasLevel4;
  find("UseFMA")->byDefault = UseAVX > 0 && cpu::hasFusedMultiplyAdd();
  find("MaxVectorSize")->byDefault = Int{cpu::vectorBytesAt(static_cast<int>(UseAVX))};
  for (Flag& flag : all()) {
    if (flag.is(kFixed)) fix(flag, flag.byDefault);
  }
}

}  // namespace

Checked<> finish() {
  for (const Flag& flag : all()) MOKA_TRY(flag.checkRange(flag.value()));

  chooseHeapSizes();
  fitToAddressLimit();
  // The size that was chosen may be too small as well, on a machine with very little memory.
  if (MaxHeapSize < kSmallestHeap) return find("MaxHeapSize")->refusalOf(MaxHeapSize);
  if (InitialHeapSize > MaxHeapSize) {
    return Problem{"Initial heap size set to a larger value than the maximum heap size"};
  }
  if (!listHas("auto record off", ' ', AOTMode)) return Problem{"-XX:AOTMode must be auto, record or off"};
  if (NativeMemoryTracking != "off" && NativeMemoryTracking != "summary" && NativeMemoryTracking != "detail") {
    return Problem{"-XX:NativeMemoryTracking must be off, summary or detail"};
  }
  if (ThreadStackSize == 0) ThreadStackSize = std::get<Size>(find("ThreadStackSize")->byDefault);
  ReservedCodeCacheSize = std::min(ReservedCodeCacheSize, 512 * kMegabyte);  // Metadata needs the rest of low memory.
  if (TieredStopAtLevel == 0 || CompileThresholdScaling == 0) mode = Mode::Interpreted;
  if (mode == Mode::Compiled) BackgroundCompilation = false;
  if (StressGC != 0 || StressConcurrentGC || StressDeopt != 0) VerifyRules = true;
  applyCompileThreshold();
  UseAVX = std::min<Int>(UseAVX, cpu::highestAvxLevel());
  fixDescriptiveFlags();
  return {};
}

}  // namespace moka::flags
