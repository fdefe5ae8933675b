// What the runtime must tell a concurrent marking. A race hits these few instructions too rarely to test them.
#include "runtime/object/collector_hooks.h"

#include "runtime/code/code_references.h"
#include "runtime/object/class_group.h"
#include "runtime/object/write_barrier.h"
#include "runtime/thread/keep_loaded.h"
#include "tests/unit/catch.h"

using namespace moka;

namespace {

// Stands in for a collector that is marking, and notes what it is asked to keep or to examine.
class Marking final : public CollectorHooks {
 public:
  Marking() {
    collectorHooks = this;
    isTracing = true;
  }
  ~Marking() {
    collectorHooks = nullptr;
    isTracing = false;
    heap::barrier = {};
  }

  void examineLater(Object* object) override { heard.push_back(object); }
  void keepLoaded(ClassGroup& group) override { heard.push_back(&group); }
  void keepLoaded(const CodeReferences& references) override { heard.push_back(&references); }
  void keepAllLoaded() override { keepsAll = true; }
  void record(RecordedStore store) override { heard.push_back(store.previous); }

  void makeRoomForStores(Thread& /*self*/) override {}
  void noteChangedRoots() override {}
  void wake(Thread& /*thread*/) override {}
  bool isDying(Object* /*object*/, Weakness /*weakness*/) override { return false; }
  void beforeChangingFrames(Object* /*stackChunk*/) override {}

  std::vector<const void*> heard;
  bool keepsAll = false;
};

Object* objectInRegion(uintptr_t region) { return reinterpret_cast<Object*>(region << heap::kRegionShift); }

}  // namespace

TEST_CASE("a group that is pinned during marking stays loaded", "[hooks]") {
  static auto* const group = new ClassGroup(true);  // Only unloading may delete a group.
  Marking marking;
  GroupPin pin(*group);
  CHECK(marking.heard == std::vector<const void*>{group});
}

TEST_CASE("a class that the runtime holds during marking stays loaded", "[hooks]") {
  static auto* const group = new ClassGroup(true);
  Object* mirror = objectInRegion(1);
  Class klass{};
  klass.group = group;
  klass.mirrorSlot = group->roots.add(mirror);
  Thread self;
  Marking marking;
  keepLoaded(self, &klass);
  CHECK(marking.heard == std::vector<const void*>{mirror});
}

TEST_CASE("a compilation that ends during marking keeps its classes", "[hooks]") {
  CodeReferences references;
  Marking marking;
  { CompilationScope scope(references); }
  CHECK(marking.heard == std::vector<const void*>{&references});
}

TEST_CASE("listing all classes during marking keeps them loaded", "[hooks]") {
  Marking marking;
  ClassGroup::allClasses(NoSafepointScope());
  CHECK(marking.keepsAll);
}

TEST_CASE("an object that is filled without the barrier is examined if it is old", "[hooks]") {
  heap::RegionRanks ranks[] = {{}, {heap::kYoungRank, heap::kYoungRank}, {heap::kOldRank, heap::kOldRank}};
  Marking marking;
  heap::barrier.ranks = ranks;
  heap::exemptFromBarrier(objectInRegion(1));
  heap::exemptFromBarrier(objectInRegion(2));
  CHECK(marking.heard == std::vector<const void*>{objectInRegion(2)});
}
