#include "gc/collectors.h"

#include <algorithm>

#include "gc/managed_heap.h"
#include "runtime/base/flags.h"
#include "runtime/base/machine.h"
#include "runtime/base/problem.h"

namespace moka::gc {

// Each collector's flag, and the function in the collector's folder that makes it. The first is the default.
#define MOKA_COLLECTORS(X)                 \
  X(UseSerialGC, newSerialCollector)       \
  X(UseParallelGC, newParallelCollector)   \
  X(UseMarkSweepGC, newMarkSweepCollector) \
  X(UseConcurrentGC, newConcurrentCollector)

#define X(flag, factory) std::unique_ptr<ManagedHeap> factory();
MOKA_COLLECTORS(X)
#undef X

namespace {

struct Choice {
  std::string_view flag;
  bool* isChosen;
  std::unique_ptr<ManagedHeap> (*make)();
};

#define X(flag, factory) {#flag, &flags::flag, factory},
constexpr Choice kChoices[] = {MOKA_COLLECTORS(X)};
#undef X

// HotSpot's flags for short pauses choose the concurrent collector. They are then cleared, because a program that finds
// one set expects that very collector's pools and regions.
void translateHotSpotsFlags() {
  if (flags::UseConcMarkSweepGC) flags::UseParallelGC = false;  // -XX:+UseParNewGC, its usual partner, has set that.
  bool asksForShortPauses = false;
  for (bool* flag : {&flags::UseG1GC, &flags::UseZGC, &flags::UseShenandoahGC, &flags::UseConcMarkSweepGC})
    asksForShortPauses |= std::exchange(*flag, false);
  if (asksForShortPauses && std::ranges::none_of(kChoices, [](const Choice& choice) { return *choice.isChosen; }))
    flags::UseConcurrentGC = true;
}

}  // namespace

Checked<Collector*> newCollector() {
  translateHotSpotsFlags();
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
  if (!flags::UseConcurrentGC) flags::ExplicitGCInvokesConcurrent = false;

  std::unique_ptr<ManagedHeap> made = chosen->make();
  if (made->reserve()) return made.release();
  Problem failure = problem("Could not reserve enough space for {}KB object heap", flags::MaxHeapSize >> 10);
  if (uint64_t limit = machine::addressSpaceBytes(); limit != machine::kNoLimit) {
    failure.message +=
        fmt::format(": the process may map only {}KB (ulimit -v or -d). Raise that limit, or lower -Xmx", limit >> 10);
  }
  return failure;
}

}  // namespace moka::gc
