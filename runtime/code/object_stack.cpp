#include "runtime/code/object_stack.h"

#include <algorithm>
#include <cstring>

#include "runtime/base/mutex.h"
#include "runtime/code/compiled_method.h"
#include "runtime/code/thread_roots.h"
#include "runtime/object/heap.h"
#include "runtime/object/roots.h"
#include "runtime/thread/thread.h"

namespace moka::object_stack {
namespace {

constexpr size_t kBytesPerThread = size_t{64} << 10;
constexpr size_t kStackCount = kReservedBytes / kBytesPerThread;
constexpr uintptr_t kClosedEnd = 1;  // An end that is below every top, so that no allocation fits.
static_assert(static_cast<size_t>(Overdraft::ObjectStacks) > static_cast<size_t>(Overdraft::Frame) + kReservedBytes);

Mutex mutex{LockRank::Leaf};
char* memory = nullptr;
// The Thread that owns each object stack. Threads are reused and never freed, so a stack stays with its Thread.
const Thread* owners[kStackCount];

template <typename Visit>
class Visitor final : public RootVisitor {
 public:
  explicit Visitor(Visit visit) : visit_(visit) {}
  void visit(Object** slot) override { visit_(slot); }

 private:
  Visit visit_;
};

void sortAndDropRepeats(std::vector<Object*>& objects) {
  std::ranges::sort(objects);
  objects.erase(std::unique(objects.begin(), objects.end()), objects.end());
}

void visitFields(Object* object, RootVisitor& visitor) {
  auto visitRun = [&](ReferenceRun run) {
    for (int64_t i = 0, offset = run.offset; i < run.count; i++, offset += heap::referenceSize()) {
      Object* target = heap::load(object, offset);
      visitor.visit(&target);
      if (target != heap::load(object, offset)) heap::store(object, offset, target);
    }
  };
  const Class* klass = object->klass();
  if (klass->kind == ClassKind::ReferenceArray) {
    visitRun({Object::kElementsOffset, static_cast<uint32_t>(object->length())});
  } else if (!klass->isArray()) {
    std::ranges::for_each(klass->references, visitRun);
  }
}

// Adds the stack objects that these hold, which themselves hold none, and leaves the list sorted.
void addHeldObjects(std::vector<Object*>& objects) {
  sortAndDropRepeats(objects);
  size_t holders = objects.size();
  Visitor collect([&](Object** slot) {
    if (holds(*slot)) objects.push_back(*slot);
  });
  for (size_t i = 0; i < holders; i++) {
    if (!objects[i]->klass()->isArray()) visitFields(objects[i], collect);
  }
  if (objects.size() != holders) sortAndDropRepeats(objects);
}

// Moves the stack objects at or above `lowest` to the heap. `walk` must visit all the roots that can refer to them.
// Returns false if the heap has no room.
template <typename Walk>
bool moveToHeap(Thread& self, uintptr_t lowest, Overdraft overdraft, WhenSpent whenSpent, Walk walk) {
  auto moves = [lowest](Object* object) { return holds(object) && reinterpret_cast<uintptr_t>(object) >= lowest; };
  std::vector<Object*> objects;
  Visitor collect([&](Object** slot) {
    if (moves(*slot)) objects.push_back(*slot);
  });
  walk(collect);
  if (objects.empty()) return true;
  addHeldObjects(objects);

  size_t total = 0;
  for (Object* object : objects) total += objectSize(object, object->klass());
  // This allocation is a safepoint, at which another thread may move the same objects. The new memory is then only
  // formatted as empty objects, which are garbage.
  char* next = heapReserve->allocateOverdrawing(self, total, overdraft, whenSpent);
  if (next == nullptr) return false;
  std::vector<Object*> copies;
  bool areStillHere = false;
  Visitor check([&](Object** slot) { areStillHere |= moves(*slot); });
  walk(check);
  for (Object* object : objects) {
    size_t bytes = objectSize(object, object->klass());
    size_t headerBytes = object->klass()->isArray() ? Object::kElementsOffset : Object::kHeaderSize;
    std::memset(next, 0, bytes);
    std::memcpy(next, object->address(0), areStillHere ? bytes : headerBytes);
    heap::exemptFromBarrier(reinterpret_cast<Object*>(next));
    copies.push_back(reinterpret_cast<Object*>(std::exchange(next, next + bytes)));
  }
  heap::fenceBeforePublishing();
  Visitor redirect([&](Object** slot) {
    if (moves(*slot)) *slot = copies[std::ranges::lower_bound(objects, *slot) - objects.begin()];
  });
  walk(redirect);
  for (Object* copy : copies) visitFields(copy, redirect);
  return true;
}

}  // namespace

bool holds(const Object* object) {
  return reinterpret_cast<uintptr_t>(object) - reinterpret_cast<uintptr_t>(memory) < kReservedBytes;
}

void useMemory(char* start) { memory = start; }

void provide(Thread& self) {
  ObjectStack& stack = self.stack.objectStack;
  if (stack.end > kClosedEnd || heapReserve->isOverdrawn()) return;
  std::lock_guard lock(mutex);
  const Thread** owner = std::ranges::find_if(owners, [&](const Thread* it) { return it == &self || it == nullptr; });
  if (owner == std::end(owners)) return;
  *owner = &self;
  auto start = reinterpret_cast<uintptr_t>(memory + (owner - owners) * kBytesPerThread);
  if (stack.end == 0) stack.top += start;
  stack.end = start + kBytesPerThread;
}

void visitRoots(Thread& thread, RootVisitor& visitor) {
  if (thread.stack.objectStack.end == 0) return visitThreadRoots(thread, visitor);
  std::vector<Object*> objects;
  Visitor filter([&](Object** slot) {
    if (holds(*slot)) {
      objects.push_back(*slot);
    } else {
      visitor.visit(slot);
    }
  });
  visitThreadRoots(thread, filter);
  addHeldObjects(objects);
  Visitor heapOnly([&](Object** slot) {
    if (!holds(*slot)) visitor.visit(slot);
  });
  for (Object* object : objects) visitFields(object, heapOnly);
}

std::vector<Object*> objectsOf(Thread& thread) {
  std::vector<Object*> objects;
  Visitor filter([&](Object** slot) {
    if (holds(*slot)) objects.push_back(*slot);
  });
  visitThreadRoots(thread, filter);
  addHeldObjects(objects);
  return objects;
}

bool vacate(Thread& self, const Frame& top, Handle result, WhenSpent whenSpent) {
  uint32_t bytes = top.code().image.objectStackBytes;
  if (bytes == 0) return true;
  bool haveMoved =
      moveToHeap(self, self.stack.objectStack.top - bytes, Overdraft::Frame, whenSpent, [&](RootVisitor& visitor) {
        top.visitRoots(visitor);
        if (result) visitor.visit(result.slot());
      });
  self.stack.objectStack.top -= bytes;
  return haveMoved;
}

bool moveTopToHeap(Thread& self, uint32_t bytes, const FrameLink* end) {
  auto walk = [&](RootVisitor& visitor) {
    for (Frame frame = Frame::top(self); frame.calleeLink() != end; frame = frame.caller()) frame.visitRoots(visitor);
  };
  return moveToHeap(self, self.stack.objectStack.top - bytes, Overdraft::Frame, WhenSpent::Collect, walk);
}

void moveAllToHeap(Thread& self, const WorldStopped& /*world*/, Thread& owner) {
  auto walk = [&](RootVisitor& visitor) { visitThreadRoots(owner, visitor); };
  MOKA_CHECK(moveToHeap(self, 0, Overdraft::ObjectStacks, WhenSpent::Collect, walk));
  if (owner.stack.objectStack.end != 0 && heapReserve->isOverdrawn()) owner.stack.objectStack.end = kClosedEnd;
}

}  // namespace moka::object_stack
