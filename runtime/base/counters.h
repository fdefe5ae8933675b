// The counters in which the VM records its own work, such as safepoints and compilations. The beans of sun.management
// read them. They have HotSpot's names, since monitoring libraries ask for them by name.
#pragma once

#include <atomic>

#include "runtime/base/log.h"
#include "runtime/base/perf_data.h"

namespace moka::counters {

// A counter that holds a number. Any thread may update it.
class Number {
 public:
  Number(std::string_view name, perf_data::Variability variability, perf_data::Units units)
      : value_(*perf_data::addNumber(name, variability, units)) {}

  int64_t get() const { return value_.load(std::memory_order_relaxed); }
  void set(int64_t value) const { value_.store(value, std::memory_order_relaxed); }
  void add(int64_t amount) const { value_.fetch_add(amount, std::memory_order_relaxed); }

 private:
  std::atomic_ref<int64_t> value_;
};

// A counter that holds a text, such as a method's name. A text that is too long is cut short.
class Text {
 public:
  explicit Text(std::string_view name, std::string_view initial = "");
  void set(std::string_view text) const;

 private:
  static constexpr size_t kBytes = 160;
  char* bytes_;
};

// clang-format off
#define MOKA_COUNTERS(X) \
  X(safepoints,             "sun.rt.safepoints",           Monotonic, Events) \
  X(safepointSyncNanos,     "sun.rt.safepointSyncTime",    Monotonic, Ticks) \
  X(safepointNanos,         "sun.rt.safepointTime",        Monotonic, Ticks) \
  X(classLoadingNanos,      "sun.cls.parseClassTime",      Monotonic, Ticks) \
  X(verificationNanos,      "sun.cls.classVerifyTime",     Monotonic, Ticks) \
  X(initializationNanos,    "sun.cls.classInitTime",       Monotonic, Ticks) \
  X(initializedClasses,     "sun.cls.initializedClasses",  Monotonic, Events) \
  X(unloadedBytes,          "sun.cls.unloadedBytes",       Monotonic, Bytes) \
  X(compilerThreads,        "sun.ci.threads",              Constant,  None) \
  X(compilations,           "sun.ci.totalCompiles",        Monotonic, Events) \
  X(refusedCompilations,    "sun.ci.totalBailouts",        Monotonic, Events) \
  X(discardedCompilations,  "sun.ci.totalInvalidates",     Monotonic, Events) \
  X(compiledCodeBytes,      "sun.ci.nmethodCodeSize",      Monotonic, Bytes) \
  X(compiledMethodBytes,    "sun.ci.nmethodSize",          Monotonic, Bytes) \
  X(lastCompiledBytes,      "sun.ci.lastSize",             Variable,  Bytes) \
  X(lastCompiledKind,       "sun.ci.lastType",             Variable,  None) \
  X(lastRefusedKind,        "sun.ci.lastFailedType",       Variable,  None) \
  X(lastDiscardedKind,      "sun.ci.lastInvalidatedType",  Variable,  None)
// clang-format on

#define X(variable, name, variability, units) extern const Number variable;
MOKA_COUNTERS(X)
#undef X

extern const Text lastCompiledMethod;
extern const Text lastRefusedMethod;
extern const Text lastDiscardedMethod;
extern const Text collectionCause;  // Of the collection that is under way, or else kNoCollection.
extern const Text lastCollectionCause;
inline constexpr std::string_view kNoCollection = "No GC";

// Measures the time from its construction to its destruction, and adds that to the counter `Total`. When timers of one
// counter nest on a thread, only the outermost counts, so that no time is added twice.
template <const Number& Total>
class Timer {
 public:
  Timer() : start_(depth++ == 0 ? log::uptimeNanos() : 0) {}
  ~Timer() {
    if (--depth == 0) Total.add(log::uptimeNanos() - start_);
  }
  Timer(const Timer&) = delete;
  Timer& operator=(const Timer&) = delete;

 private:
  static inline thread_local int depth = 0;
  int64_t start_;
};

}  // namespace moka::counters
