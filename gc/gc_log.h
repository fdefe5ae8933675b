// Writes the -Xlog:gc messages. They have the same format as HotSpot's, so that existing log viewers can read them.
#pragma once

#include "gc/heap_sizing.h"
#include "runtime/base/log.h"
#include "runtime/object/heap_history.h"

namespace moka::gc {

class GcLog {
 public:
  explicit GcLog(const CollectorDescription& description) : description_(description) {}

  // These log the collector's settings at start-up, and the state of the heap at exit.
  void start(int workerCount) const;
  void exit(const PoolUsages& pools) const;

  // `title` follows the word "Pause", as in "Young" or "Remark".
  void beginPause(std::string_view title, const CollectionReport& report);
  void endPause(std::string_view title, const CollectionReport& report, size_t committed);

  // A concurrent cycle has a number too, which its own pauses share.
  void beginCycle() { cycleId_ = nextId_++; }
  template <typename... Args>
  void noteCycle(log::Tag tag, fmt::format_string<Args...> format, Args&&... args) const {
    if (log::enabled(tag)) log::info(tag, "GC({}) {}", cycleId_, fmt::format(format, std::forward<Args>(args)...));
  }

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

  const CollectorDescription& description_;
  uint64_t nextId_ = 0;
  uint64_t pauseId_ = 0;
  uint64_t cycleId_ = 0;
  size_t metadataBefore_ = 0;
  CpuTime cpuBefore_{};
};

}  // namespace moka::gc
