#include "gc/concurrent/evacuation.h"

#include <deque>
#include <map>

#include "gc/concurrent/evacuator.h"

namespace moka::gc {
namespace {

void setMoving(char* start, size_t bytes, Rank asValue) {
  for (char* region = start; region < start + bytes; region += kRegionBytes)
    heap::ranksAt(region) = {kYoungRank, asValue};
}

void clearStayingBit(Object* object) { object->at<uint32_t>(Object::kMarkOffset) &= ~mark::kPromotionFailed; }

template <typename Encoding, bool kIsShared>
class RegionEvacuation {
  using Evacuator = RegionEvacuator<Encoding, kIsShared>;

 public:
  RegionEvacuation(SharedEvacuation& shared, std::span<EvacuationNotes> notes)
      : shared_(shared), heap_(shared.heap), plan_(shared.plan), notes_(notes) {
    for (int worker = 0; worker < shared.workers.count(); worker++) team_.emplace_back(shared, worker, notes[worker]);
  }

  EvacuationResult run() {
    for (YoungRun run : plan_.young) setMoving(run.data(), run.size(), kMovingYoung);
    for (char* region : plan_.batchRegions) setMoving(region, kRegionBytes, kMovingOld);
    keepPinnedInPlace();
    shared_.workers.run([&](int worker) { team_[worker].work(); });
    if (!shared_.isGivenUp()) processReferences();
    for (Evacuator& evacuator : team_) {
      evacuator.retireBuffers();
      result_.steps = std::max(result_.steps, evacuator.steps());
    }

    result_.outcome = shared_.outcome;
    if (shared_.isGivenUp()) {
      undo();
    } else {
      updateWeakRoots();
      finish();
    }
    return std::move(result_);
  }

 private:
  // Only arrays of primitives are pinned, so they need no scan.
  void keepPinnedInPlace() {
    for (Thread* thread : plan_.threads) {
      for (Object* array : thread->gc.pinned) {
        if (isMoving(array) && (array->mark.fetch_or(mark::kPromotionFailed) & mark::kPromotionFailed) == 0)
          notes_[0].staying.push_back(array);
      }
    }
  }

  // This can still be given up, because apart from the head of the pending list it writes only to copies.
  void processReferences() {
    for (size_t worker = 1; worker < team_.size(); worker++) team_[0].references.absorb(team_[worker].references);
    Object* head = *pending_references::head();
    team_[0].references.process(shared_.world, team_[0]);
    if (shared_.isGivenUp()) *pending_references::head() = head;
  }

  void updateWeakRoots() {
    VisitorOf visitor([&](Object** slot) {
      *slot = team_[0].survivorOf(*slot);
      noteRoot(slot, *slot, notes_[0].toLog);
    });
    RootSet::visitAll(shared_.world, Strength::Weak, true, visitor);
    for (Evacuator& evacuator : team_) {
      for (Object** slot : evacuator.weakRoots) visitor.visit(slot);
    }
  }

  // Gives each original its header back, and forwards its copy to it. That leads back from each changed reference.
  void undo() {
    for (EvacuationNotes& notes : notes_) {
      for (Object* original : notes.originals) {
        Object* copy = finalAddress(original, original->at<uint64_t>(0));
        original->at<uint64_t>(0) =
            std::exchange(copy->at<uint64_t>(0), reinterpret_cast<uintptr_t>(original) + mark::kForwarded);
      }
      std::ranges::for_each(notes.staying, clearStayingBit);
    }
    auto originalOf = [](Object* object) {
      uint64_t header = object->at<uint64_t>(0);
      return hasFinalAddress(header) ? finalAddress(object, header) : object;
    };
    for (Evacuator& evacuator : team_) {
      for (void* changed : evacuator.notes.changedSlots) {
        auto* slot = static_cast<typename Encoding::Slot*>(changed);
        if (*slot != 0) Encoding::store(slot, originalOf(Encoding::load(slot)));
      }
      for (Object** slot : evacuator.notes.changedRoots) *slot = originalOf(*slot);
      for (Thread* thread : evacuator.visitedThreads) updateRootsOf(*thread, originalOf);
    }
    for (Evacuator& evacuator : team_) {
      for (std::span<char> copies : evacuator.notes.promoted) heap_.gaps.add(copies);
      for (YoungRun run : evacuator.survivorRuns) heap_.regions.release(run.data(), 1);
      std::erase_if(evacuator.notes.toLog, [](LoggedSlot slot) { return !slot.isRoot(); });
      heap_.logs.add(evacuator.notes.toLog);
    }
  }

  void finish() {
    std::map<char*, std::vector<Object*>> stayingByRegion;
    for (Evacuator& evacuator : team_) {
      for (std::span<char> copies : evacuator.notes.promoted) heap_.notePromoted(copies);
      for (Object* object : evacuator.notes.staying) stayingByRegion[regionStart(object)].push_back(object);
      heap_.logs.add(evacuator.notes.toLog);
      std::ranges::copy(evacuator.survivorRuns, std::back_inserter(result_.survivors));
      std::ranges::transform(result_.ages, evacuator.ages, result_.ages.begin(), std::plus());
    }
    auto vacate = [&](YoungRun run) {
      auto staying = stayingByRegion.find(run.data());
      if (staying == stayingByRegion.end()) return heap_.regions.release(run.data(), regionsFor(run.size()));
      std::ranges::for_each(staying->second, clearStayingBit);
      if (run.size() > kLargestCopiedBytes) return keepLarge(run);
      keepPinned(run.data(), staying->second);
    };
    std::ranges::for_each(plan_.young, vacate);
    for (char* region : plan_.batchRegions) {
      heap_.marks->clearRegions(region, 1);
      vacate({region, kRegionBytes});
    }
  }

  // An array of primitives ages like any object, since a large buffer often lives only for a short time.
  void keepLarge(YoungRun run) {
    auto* object = reinterpret_cast<Object*>(run.data());
    uint32_t age = object->mark >> mark::kAgeShift & mark::kMaxAge;
    if (object->klass()->kind == ClassKind::PrimitiveArray && age < std::min(plan_.tenuringAge, mark::kMaxAge)) {
      object->mark += 1 << mark::kAgeShift;
      for (size_t offset = 0; offset < run.size(); offset += kRegionBytes)
        heap_.regions.setRank(run.data() + offset, kYoungRank);
      result_.survivors.push_back(run);
    } else {
      heap_.promoteInPlace(run);
    }
  }

  // Makes the region old, with gaps around the objects.
  void keepPinned(char* region, std::vector<Object*>& objects) {
    heap_.regions.makeOld(region, 1);
    std::ranges::sort(objects);
    char* gap = region;
    for (Object* object : objects) {
      std::span<char> memory(object->address(0), objectSize(object, object->klass()));
      heap_.gaps.add({gap, memory.data()});
      heap_.notePromoted(memory);
      gap = memory.data() + memory.size();
    }
    heap_.gaps.add({gap, region + kRegionBytes});
  }

  SharedEvacuation& shared_;
  RegionHeap& heap_;
  const EvacuationPlan& plan_;
  std::span<EvacuationNotes> notes_;
  std::deque<Evacuator> team_;
  EvacuationResult result_;
};

}  // namespace

EvacuationResult evacuate(const WorldStopped& world, RegionHeap& heap, Workers& workers,
                          std::span<EvacuationNotes> notes, const EvacuationPlan& plan) {
  SharedEvacuation shared{world, heap, workers, plan};
  EvacuationResult result;
  heap.isEvacuating = true;
  withEncodingAndSharing(workers, [&]<typename Encoding, bool kIsShared>(Encoding, std::bool_constant<kIsShared>) {
    result = RegionEvacuation<Encoding, kIsShared>(shared, notes).run();
  });
  heap.isEvacuating = false;
  for (EvacuationNotes& own : notes) {
    auto clear = [](auto&... lists) { (lists.clear(), ...); };
    clear(own.originals, own.changedSlots, own.changedRoots, own.promoted, own.staying, own.toLog);
  }
  return result;
}

}  // namespace moka::gc
