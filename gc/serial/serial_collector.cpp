// -XX:+UseSerialGC: the standard young collection and compaction, run by the one thread that stopped the world.
#include "gc/generational_collector.h"

namespace moka::gc {
namespace {

CollectorDescription describe() {
  return {.name = "Serial",
          .youngGeneration = "DefNew",
          .oldGeneration = "Tenured",
          .managers = {{"Copy", "DefNew"}, {"MarkSweepCompact", "SerialOld"}},
          .pools = {
              {"Eden Space", PoolRole::Eden}, {"Survivor Space", PoolRole::Survivor}, {"Tenured Gen", PoolRole::Old}}};
}

}  // namespace

std::unique_ptr<ManagedHeap> newSerialCollector() {
  return std::make_unique<GenerationalCollector>(describe(), std::make_unique<OldSpace>(), std::make_unique<Workers>());
}

}  // namespace moka::gc
