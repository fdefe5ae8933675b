#include "gc/concurrent/thread_watch.h"

#include "gc/object_slots.h"
#include "runtime/thread/safepoint.h"
#include "runtime/thread/threads.h"

namespace moka::gc {
namespace {

// A buffer starts small, since most of a great many threads store little.
constexpr size_t kFirstStores = 32;
constexpr size_t kMostStores = 512;
// Reading a chunk of roots takes a pause about as long as this many logged slots.
constexpr size_t kSlotsLikeRootChunk = 8;

}  // namespace

// A thread that is not attached gets here only while the process exits.
void ThreadWatch::record(RecordedStore store) {
  Thread* self = Thread::current();
  if (self == nullptr) return;
  // A pause that clears a referent overwrites an address that it is about to free, which marking must not follow.
  if (heap_.isEvacuating && isMoving(store.previous)) store.previous = nullptr;
  if (self->gc.nextStore == self->gc.storesEnd) makeRoomForStores(*self);
  *self->gc.nextStore++ = store;
}

// In a pause, the stores may be to copies that will be undone, and so they must stay in the buffer.
void ThreadWatch::makeRoomForStores(Thread& self) {
  std::vector<RecordedStore>& stores = self.gc.stores;
  size_t size = stores.size();
  bool grows = size < kMostStores || heap_.isEvacuating;
  if (grows) {
    stores.resize(std::max(2 * size, kFirstStores));
    self.gc.nextStore = stores.data() + size;
  } else {
    handOverStores(self);
    stores.resize(kMostStores);
    if (heap_.logs.sizeOf(kYoungRank) > limits_.slots) askForPause_();
  }
  self.gc.storesEnd = stores.data() + stores.size();
}

void ThreadWatch::handOverStores(Thread& thread) {
  if (thread.gc.nextStore != thread.gc.stores.data()) cycle_.absorb({thread.gc.stores.data(), thread.gc.nextStore});
  dropStores(thread);
}

void ThreadWatch::handOverAllStores(const WorldStopped& world) {
  for (Thread* thread : threads::all(world)) handOverStores(*thread);
  SlotBlock toLog;
  for (Object* object : std::exchange(toExamine_, {})) {
    withEncoding([&]<typename Encoding>(Encoding) {
      forEachSlot<typename Encoding::Slot>(object, object->klass(),
                                           [&](auto* slot) { noteIfLower(slot, Encoding::load(slot), toLog); });
    });
  }
  heap_.logs.add(toLog);
}

void ThreadWatch::examineLater(Object* object) {
  std::lock_guard lock(mutex_);
  toExamine_.push_back(object);
}

void ThreadWatch::noteChangedRoots() {
  if (++changedChunks_ == limits_.slots / kSlotsLikeRootChunk) askForPause_();
}

void ThreadWatch::wake(Thread& thread) {
  if (thread.gc.scan != CollectorState::Scan::Done) cycle_.marker()->ensureScanned(thread);
  thread.gc.isWatched = false;
  if (&thread == Thread::current() && ++wokenThreads_ == limits_.threads) askForPause_();
}

void ThreadWatch::keepLoaded(ClassGroup& group) {
  if (ClassTracer* classes = cycle_.classes()) classes->keep(group);
}

void ThreadWatch::keepLoaded(const CodeReferences& references) {
  if (ClassTracer* classes = cycle_.classes()) classes->keep(references);
}

void ThreadWatch::keepAllLoaded() {
  if (ClassTracer* classes = cycle_.classes()) classes->keepAll();
}

void ThreadWatch::beforeChangingFrames(Object* stackChunk) {
  ClassTracer* classes = cycle_.classes();
  if (classes != nullptr && !heap::isYoung(stackChunk)) classes->traceFramesIn(stackChunk);
}

std::vector<Thread*> ThreadWatch::threadsToVisit(const WorldStopped& world, Rank lastMoving) {
  std::vector<Thread*> found;
  for (Thread* thread : threads::all(world)) {
    if (!thread->gc.isWatched || thread->gc.lowestRank <= lastMoving) found.push_back(thread);
  }
  return found;
}

// An outer stop may go on to change any thread's roots, and so may the parent of a thread that has not started.
void ThreadWatch::watch(const WorldStopped& /*world*/, std::span<Thread* const> visited) {
  wokenThreads_ = 0;
  changedChunks_ = 0;
  if (StopTheWorld::isNested()) return;
  for (Thread* thread : visited) {
    if (thread != Thread::current() && thread->os.id != 0) thread->gc.isWatched.store(true, std::memory_order_relaxed);
  }
}

}  // namespace moka::gc
