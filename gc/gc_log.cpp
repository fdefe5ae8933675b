#include "gc/gc_log.h"

#include <sys/resource.h>

#include "runtime/base/flags.h"
#include "runtime/base/machine.h"
#include "runtime/base/text.h"

namespace moka::gc {
namespace {

using log::Tag;

std::string headingOf(std::string_view title, const CollectionReport& report) {
  if (report.kind == CollectionKind::Cycle) return fmt::format("Pause {}", title);
  return fmt::format("Pause {} ({})", title, report.cause);
}

// The pools as HotSpot's logs name them.
struct Generations {
  Generations(const CollectorDescription& description, const PoolUsages& pools) {
    std::tie(eden, survivor, old) = std::tuple_cat(description.byRole(pools));
  }

  HeapUsage young() const { return {0, eden.used + survivor.used, eden.committed + survivor.committed, 0}; }
  size_t used() const { return young().used + old.used; }

  HeapUsage eden{};
  HeapUsage survivor{};
  HeapUsage old{};
};

std::string change(std::string_view name, const HeapUsage& before, const HeapUsage& after) {
  return fmt::format("{}: {}K({}K)->{}K({}K)", name, before.used >> 10, before.committed >> 10, after.used >> 10,
                     after.committed >> 10);
}

}  // namespace

GcLog::CpuTime GcLog::cpuTime() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  auto seconds = [](timeval time) {
    return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_usec) / 1e6;
  };
  return {seconds(usage.ru_utime), seconds(usage.ru_stime)};
}

void GcLog::start(int workerCount) const {
  log::info(Tag::Gc, "Using {}", description_.name);
  if (!log::enabled(Tag::GcInit)) return;
  log::info(Tag::GcInit, "CPUs: {} available", machine::processorCount());
  log::info(Tag::GcInit, "Memory: {}M", machine::memoryBytes() / kMegabyte);
  log::info(Tag::GcInit, "Compressed Oops: {}",
            !heap::geometry.compressed  ? "Disabled"
            : heap::geometry.shift == 0 ? "Enabled (32-bit)"
                                        : "Enabled (Zero based)");
  log::info(Tag::GcInit, "Heap Initial Capacity: {}M", flags::InitialHeapSize / kMegabyte);
  log::info(Tag::GcInit, "Heap Max Capacity: {}M", flags::MaxHeapSize / kMegabyte);
  if (workerCount > 1) log::info(Tag::GcInit, "Parallel Workers: {}", workerCount);
}

void GcLog::exit(const PoolUsages& pools) const {
  auto generation = [](std::string_view name, const HeapUsage& usage) {
    log::info(Tag::GcExit, " {:<15} total {}K, used {}K", name, usage.committed >> 10, usage.used >> 10);
  };
  auto space = [](std::string_view name, const HeapUsage& usage) {
    log::info(Tag::GcExit, "  {} space {}K, {}% used", name, usage.committed >> 10,
              usage.used * 100 / std::max<size_t>(usage.committed, 1));
  };
  Generations now(description_, pools);
  log::info(Tag::GcExit, "Heap");
  generation(description_.youngGeneration, now.young());
  space("eden", now.eden);
  space("from", now.survivor);
  generation(description_.oldGeneration, now.old);
  log::info(Tag::GcExit, " {:<15} used {}K", "Metaspace", Arena::totalBytes() >> 10);
}

void GcLog::beginPause(std::string_view title, const CollectionReport& report) {
  pauseId_ = report.kind == CollectionKind::Cycle ? cycleId_ : nextId_++;
  if (log::enabled(Tag::GcStart)) note(Tag::GcStart, "{}", headingOf(title, report));
  metadataBefore_ = Arena::totalBytes();
  if (log::enabled(Tag::GcCpu)) cpuBefore_ = cpuTime();
}

void GcLog::endPause(std::string_view title, const CollectionReport& report, size_t committed) {
  Generations before(description_, report.before), after(description_, report.after);
  if (log::enabled(Tag::GcHeap)) {
    note(Tag::GcHeap, "{} {} {}", change(description_.youngGeneration, before.young(), after.young()),
         change("Eden", before.eden, after.eden), change("From", before.survivor, after.survivor));
    note(Tag::GcHeap, "{}", change(description_.oldGeneration, before.old, after.old));
    for (size_t pool = 0; pool < report.after.size(); pool++)
      note(Tag::GcPools, "{}", change(description_.pools[pool].name, report.before[pool], report.after[pool]));
  }
  note(Tag::GcMetaspace, "Metaspace: {0}K({0}K)->{1}K({1}K)", metadataBefore_ >> 10, Arena::totalBytes() >> 10);
  double millis = static_cast<double>(report.endNanos - report.startNanos) / 1e6;
  note(Tag::Gc, "{} {}M->{}M({}M) {:.3f}ms", headingOf(title, report), before.used() / kMegabyte,
       after.used() / kMegabyte, committed / kMegabyte, millis);
  if (log::enabled(Tag::GcCpu)) {
    CpuTime now = cpuTime();
    note(Tag::GcCpu, "User={:.2f}s Sys={:.2f}s Real={:.2f}s", now.user - cpuBefore_.user,
         now.system - cpuBefore_.system, millis / 1000);
  }
}

void GcLog::ages(const BytesByAge& survivors, const HeapSizing& sizing) const {
  note(Tag::GcTenuring, "Desired survivor size {} bytes, new threshold {} (max threshold {})",
       sizing.desiredSurvivorBytes(), sizing.tenuringAge(), flags::MaxTenuringThreshold);
  note(Tag::GcAgeTable, "Age table with threshold {} (max threshold {})", sizing.tenuringAge(),
       flags::MaxTenuringThreshold);
  size_t total = 0;
  for (size_t age = 0; age < survivors.size(); age++) {
    total += survivors[age];
    if (survivors[age] != 0) note(Tag::GcAgeTable, "- age {:3}: {:10} bytes, {:10} total", age, survivors[age], total);
  }
}

void GcLog::histogram(std::string_view lines) const {
  while (!lines.empty()) note(Tag::GcHistogram, "{}", takeUntil(lines, '\n'));
}

}  // namespace moka::gc
