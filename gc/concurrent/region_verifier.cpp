#include "gc/concurrent/region_verifier.h"

#include <fmt/core.h>

#include "gc/heap_verifier.h"
#include "gc/object_slots.h"
#include "gc/root_scan.h"

namespace moka::gc {
namespace {

class RegionVerifier {
 public:
  RegionVerifier(RegionHeap& heap, Cycle& cycle, std::string_view when)
      : heap_(heap),
        cycle_(cycle),
        when_(when),
        isSeen_((heap.regions.top() - heap.regions.bottom()) / Object::kAlignment) {
    for (int rank = kYoungRank; rank <= kLastBatch; rank++) {
      for (const SlotBlock& block : heap.logs.blocksOf(rank)) {
        for (LoggedSlot slot : block) logged_.emplace_back(slot.address<void>(), rank);
      }
    }
    std::ranges::sort(logged_);
  }

  template <typename Encoding>
  void run(const WorldStopped& world) {
    for (Strength strength : {Strength::Strong, Strength::Owned, Strength::Weak}) {
      updateRoots(world, strength, Extent::WholeHeap, [&](Object* root) {
        if (strength != Strength::Weak || !cycle_.isDying(root, Weakness::Phantom)) reach(root, nullptr, nullptr);
        return root;
      });
    }
    while (!pending_.empty()) {
      Object* holder = pending_.back();
      pending_.pop_back();
      forEachSlot<typename Encoding::Slot>(holder, holder->klass(), [&](auto* slot) {
        Object* target = Encoding::load(slot);
        bool isReferent =
            holder->klass()->kind == ClassKind::Reference && slot == referentSlot<typename Encoding::Slot>(holder);
        if (target != nullptr && !(isReferent && cycle_.isDying(target, Weakness::Phantom)))
          reach(target, holder, slot);
      });
    }
  }

 private:
  // A batch's log is complete only once marking is, and the walks are done.
  bool isMissingFromLog(const void* slot, Rank target) const {
    if (target >= rankOf(slot) || heap_.logs.hasOverflowed(target)) return false;
    if (target != kYoungRank && (!cycle_.hasMarkedAll() || cycle_.batches.awaitWalks())) return false;
    return !std::ranges::binary_search(logged_, std::pair(slot, int{target}));
  }

  void reach(Object* object, Object* holder, const void* slot) {
    auto require = [&](bool holds, const char* problem) {
      if (holds) return;
      std::string source = holder == nullptr
                               ? "a root"
                               : fmt::format("offset {} of a {}", static_cast<const char*>(slot) - holder->address(0),
                                             holder->klass()->name);
      fatal(fmt::format("heap check {}: {} holds {}, which {}", when_, source, static_cast<void*>(object), problem));
    };
    const Regions& regions = heap_.regions;
    char* address = object->address(0);
    require(address >= regions.bottom() && address < regions.top() && !regions.isFree(address), "is in no region");
    require(!isMissingFromLog(slot, rankOf(object)), "is of a lower rank, though the slot is not logged");
    auto isSeen = isSeen_[(address - regions.bottom()) / Object::kAlignment];
    if (isSeen) return;
    isSeen = true;
    require(hasHeader(object) && !heap_.spaces.old.isFiller(object) && (object->mark & mark::kPromotionFailed) == 0,
            "has no valid header");
    require(!cycle_.hasMarkedAll() || rankOf(object) == kYoungRank || heap_.marks->isMarked(object), "is not marked");
    pending_.push_back(object);
  }

  RegionHeap& heap_;
  Cycle& cycle_;
  std::string_view when_;
  std::vector<bool> isSeen_;
  std::vector<std::pair<const void*, int>> logged_;
  std::vector<Object*> pending_;
};

}  // namespace

void verifyRegions(const WorldStopped& world, RegionHeap& heap, Cycle& cycle, std::string_view when) {
  withEncoding([&]<typename Encoding>(Encoding) { RegionVerifier(heap, cycle, when).run<Encoding>(world); });
}

}  // namespace moka::gc
