// Writes the -Xlog:gc messages. They have the same format as HotSpot's, so that existing log viewers can read them.
#pragma once

#include "gc/heap_sizing.h"
#include "runtime/base/log.h"
#include "runtime/object/heap_history.h"

namespace moka::gc {

// What a collector and its parts are called.
struct CollectorNames {
  std::string_view collector;
  std::string_view youngGeneration;  // The generations' names appear in logs.
  std::string_view oldGeneration;
  std::string_view youngManager;  // This and the remaining names appear in the management beans.
  std::string_view fullManager;
  std::array<std::string_view, kHeapPoolCount> pools;
};

class GcLog {
 public:
  explicit GcLog(const CollectorNames& names) : names_(names) {}

  // These log the collector's settings at start-up, and the state of the heap at exit.
  void start(int workerCount) const;
  void exit(const PoolUsages& pools) const;

  void beginPause(bool isFull, std::string_view cause);
  void endPause(const CollectionReport& report, size_t committed);

  // Logs a line that starts with the pause's number. Call this and the functions below only between beginPause() and
  // endPause().
  template <typename... Args>
  void note(log::Tag tag, fmt::format_string<Args...> format, Args&&... args) const {
    if (log::enabled(tag)) log::info(tag, "GC({}) {}", pauseId_, fmt::format(format, std::forward<Args>(args)...));
  }

  // Runs `action`, and logs how long it took.
  template <typename Action>
  void phase(std::string_view name, Action action) const {
    int64_t start = log::uptimeNanos();
    action();
    note(log::Tag::GcPhases, "{} {:.3f}ms", name, static_cast<double>(log::uptimeNanos() - start) / 1e6);
  }

  // Logs the tenuring threshold and the surviving bytes of each age.
  void ages(const BytesByAge& survivors, const HeapSizing& sizing) const;
  void histogram(std::string_view lines) const;

 private:
  struct CpuTime {
    double user;
    double system;
  };
  static CpuTime cpuTime();

  const CollectorNames& names_;
  uint64_t pauseId_ = 0;
  size_t metadataBefore_ = 0;
  CpuTime cpuBefore_{};
};

}  // namespace moka::gc
