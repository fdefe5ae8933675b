#include "gc/collectors.h"

#include "gc/generational_collector.h"
#include "runtime/base/flags.h"
#include "runtime/base/machine.h"
#include "runtime/base/problem.h"

namespace moka::gc {

// Each collector's flag, and the function in the collector's folder that makes it. The first is the default.
#define MOKA_COLLECTORS(X)               \
  X(UseSerialGC, newSerialCollector)     \
  X(UseParallelGC, newParallelCollector) \
  X(UseMarkSweepGC, newMarkSweepCollector)

#define X(flag, factory) std::unique_ptr<GenerationalCollector> factory();
MOKA_COLLECTORS(X)
#undef X

namespace {

struct Choice {
  std::string_view flag;
  bool* isChosen;
  std::unique_ptr<GenerationalCollector> (*make)();
};

#define X(flag, factory) {#flag, &flags::flag, factory},
constexpr Choice kChoices[] = {MOKA_COLLECTORS(X)};
#undef X

}  // namespace

Checked<Collector*> newCollector() {
  const Choice* chosen = nullptr;
  for (const Choice& choice : kChoices) {
    if (!*choice.isChosen) continue;
    if (chosen != nullptr) {
      return problem("Multiple garbage collectors selected: -XX:+{} and -XX:+{}", chosen->flag, choice.flag);
    }
    chosen = &choice;
  }
  if (chosen == nullptr) chosen = &kChoices[0];
  *chosen->isChosen = true;

  std::unique_ptr<GenerationalCollector> made = chosen->make();
  if (made->reserve()) return made.release();
  Problem failure = problem("Could not reserve enough space for {}KB object heap", flags::MaxHeapSize >> 10);
  if (uint64_t limit = machine::addressSpaceBytes(); limit != machine::kNoLimit) {
    failure.message +=
        fmt::format(": the process may map only {}KB (ulimit -v or -d). Raise that limit, or lower -Xmx", limit >> 10);
  }
  return failure;
}

}  // namespace moka::gc
