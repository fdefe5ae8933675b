// -XX:+UseMarkSweepGC: a full collection leaves the old objects where they are, and promotes the young ones into the
// holes between them. It compacts only if the old space has become too fragmented.
#include "gc/generational_collector.h"
#include "gc/marksweep/free_list_space.h"

namespace moka::gc {
namespace {

CollectorDescription describe() {
  return {.name = "Mark Sweep",
          .youngGeneration = "DefNew",
          .oldGeneration = "Tenured",
          .managers = {{"Copy", "DefNew"}, {"MarkSweep", "SerialOld"}},
          .pools = {{"Eden Space", PoolRole::Eden},
                    {"Survivor Space", PoolRole::Survivor},
                    {"Free List Old Gen", PoolRole::Old}}};
}

class MarkSweepCollector final : public GenerationalCollector {
 public:
  MarkSweepCollector()
      : GenerationalCollector(describe(), std::make_unique<FreeListSpace>(), std::make_unique<Workers>()) {}

 private:
  FreeListSpace& space() const { return static_cast<FreeListSpace&>(*old_); }

  void collectWholeHeap(const WorldStopped& world, int64_t softIdleMillis, bool mustCompact) override {
    if (!mustCompact) {
      markAndSweep(world, softIdleMillis);
      promoteAll(world);
    }
    if (mustCompact || spaces_.hasFailedPromotion) GenerationalCollector::collectWholeHeap(world, softIdleMillis, true);
  }

  // Marks and sweeps, and then compacts if the result is too fragmented. The sweep overwrites only dead objects, so the
  // compaction can use the same marks.
  void markAndSweep(const WorldStopped& world, int64_t softIdleMillis) {
    MarkBitmap bitmap(spaces_);
    markPhase(world, bitmap, softIdleMillis);
    log_.phase("Sweep Phase", [&] { space().sweep(bitmap); });
    log_.note(log::Tag::GcFreeLists, "Holes: {}K of {}K, crumbs: {}K", space().holeBytes() >> 10,
              space().extent() >> 10, space().crumbBytes() >> 10);
    if (isFragmented()) compactPhase(world, bitmap);
  }

  void promoteAll(const WorldStopped& world) {
    if (spaces_.youngUsed() == 0) return;
    log_.phase("Promotion Phase", [&] {
      collectYoung(world, spaces_, *workers_,
                   {.survivorCapacity = 0, .tenuringAge = 0, .maxOldExtent = sizing_.maxHeap()});
    });
    if (spaces_.hasFailedPromotion) log_.note(log::Tag::GcPromotion, "Promotion failed");
  }

  bool isFragmented() const {
    size_t extent = space().extent();
    size_t live = space().used();
    bool isMostlyCrumbs = space().crumbBytes() > extent / 4;
    bool crowdsYoungGeneration = extent + sizing_.youngAllowance(live) / 2 > sizing_.maxHeap();
    bool keepsHeapFromShrinking = extent > 2 * sizing_.oldLimitFor(live);
    return isMostlyCrumbs || crowdsYoungGeneration || keepsHeapFromShrinking;
  }
};

}  // namespace

std::unique_ptr<ManagedHeap> newMarkSweepCollector() { return std::make_unique<MarkSweepCollector>(); }

}  // namespace moka::gc
