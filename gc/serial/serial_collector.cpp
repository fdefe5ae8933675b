// -XX:+UseSerialGC: the standard young collection and compaction, run by the one thread that stopped the world.
#include "gc/generational_collector.h"

namespace moka::gc {
namespace {

constexpr CollectorNames kNames{
    .collector = "Serial",
    .youngGeneration = "DefNew",
    .oldGeneration = "Tenured",
    .youngManager = "Copy",
    .fullManager = "MarkSweepCompact",
    .pools = {"Eden Space", "Survivor Space", "Tenured Gen"},
};

}  // namespace

std::unique_ptr<GenerationalCollector> newSerialCollector() {
  return std::make_unique<GenerationalCollector>(kNames, std::make_unique<OldSpace>(), std::make_unique<Workers>());
}

}  // namespace moka::gc
