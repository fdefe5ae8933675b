#include "runtime/exec/debugging/travelling_notes.h"

#include <algorithm>
#include <unordered_set>

#include "runtime/code/debugged_frames.h"
#include "runtime/code/interpreter_entries.h"
#include "runtime/exec/debugging/virtual_frames.h"
#include "runtime/object/roots.h"

namespace moka::debugging {
namespace {

// The addresses that a virtual thread's frames take on a stack.
struct StackRange {
  uintptr_t start;
  uintptr_t end;

  bool contains(const void* address) const {
    return start <= reinterpret_cast<uintptr_t>(address) && reinterpret_cast<uintptr_t>(address) < end;
  }
};

struct PackedNotes {
  StackRange oldPlace;
  DebuggedFrames notes{};
  std::vector<Object**> roots{};  // One for each reference of the notes, in the order of visitRoots().
};

Mutex mutex{LockRank::Leaf};
std::unordered_map<int64_t, PackedNotes> notesByThreadId;
std::atomic<size_t> packedCount = 0;

int64_t idOfMounted(Thread& self) { return mountedOn(self)->at<int64_t>(offsets.Thread_tid); }

template <typename Visit>
void forEachReference(DebuggedFrames& notes, Visit visit) {
  struct Visitor final : RootVisitor {
    explicit Visitor(Visit& function) : function(function) {}
    void visit(Object** slot) override { function(slot); }
    Visit& function;
  } visitor(visit);
  notes.visitRoots(visitor);
}

void updateInterests(Thread& self) {
  const DebuggedFrames& notes = *self.debug.frames;
  self.debug.set(DebugState::kWatchedFrames, !notes.watches.empty());
  self.debug.set(DebugState::kRequest, notes.request.frame != nullptr);
}

// Moves the notes of the frames in that range from `all` to the result.
DebuggedFrames takeNotes(DebuggedFrames& all, StackRange range) {
  DebuggedFrames taken;
  std::unordered_set<FrameKey> savedScopes;
  for (auto next = all.saved.begin(); next != all.saved.end();) {
    auto frame = next++;
    if (!range.contains(frame->first)) continue;
    for (const auto& scope : frame->second) savedScopes.insert(&scope.second);
    taken.saved.insert(all.saved.extract(frame));
  }
  auto isTaken = [&](FrameKey key) { return range.contains(key) || savedScopes.contains(key); };
  std::erase_if(all.watches, [&](FrameWatch watch) {
    if (isTaken(watch.frame)) taken.watches.push_back(watch);
    return isTaken(watch.frame);
  });
  if (isTaken(all.request.frame)) taken.request = std::exchange(all.request, {});
  return taken;
}

}  // namespace

void packNotes(Thread& self) {
  const RunningContinuation& entry = *self.stack.continuation;
  if (!entry.isVirtualThread) return;
  // The record of the continuation lies just beyond its oldest frame.
  PackedNotes packed{{reinterpret_cast<uintptr_t>(self.stack.lastFrame), reinterpret_cast<uintptr_t>(&entry)}};
  DebuggedFrames& notes = packed.notes = takeNotes(*self.debug.frames, packed.oldPlace);
  if (notes.saved.empty() && notes.watches.empty() && notes.request.frame == nullptr) return;
  updateInterests(self);
  forEachReference(notes, [&](Object** slot) { packed.roots.push_back(globalRoots().addAnywhere(*slot)); });
  std::lock_guard lock(mutex);
  notesByThreadId.emplace(idOfMounted(self), std::move(packed));
  packedCount++;
}

void unpackNotes(Thread& self) {
  if (packedCount == 0) return;
  std::unique_lock lock(mutex);
  auto found = notesByThreadId.extract(idOfMounted(self));
  lock.unlock();
  if (!found) return;
  packedCount--;
  auto& [oldPlace, notes, roots] = found.mapped();
  forEachReference(notes, [root = roots.begin()](Object** slot) mutable {
    *slot = **root;
    globalRoots().release(*root++);
  });

  uintptr_t distance = reinterpret_cast<uintptr_t>(self.stack.lastFrame) - oldPlace.start;
  auto moved = [distance, range = oldPlace](FrameKey key) {
    return range.contains(key) ? reinterpret_cast<FrameKey>(reinterpret_cast<uintptr_t>(key) + distance) : key;
  };
  DebuggedFrames& own = DebuggedFrames::of(self);
  // Moving a SavedFrame leaves its scopes where they are, so the keys that point to those stay right.
  for (auto& [frame, scopes] : notes.saved) own.saved[static_cast<const FrameLink*>(moved(frame))] = std::move(scopes);
  for (FrameWatch watch : notes.watches) own.watches.push_back({moved(watch.frame), watch.watcher});
  if (notes.request.frame != nullptr) {
    own.request = std::move(notes.request);
    own.request.frame = moved(own.request.frame);
    own.request.caller = moved(own.request.caller);
  }
  updateInterests(self);
  if (self.debug.has(DebugState::kWatchedFrames | DebugState::kRequest)) interpreter.watchBytecodes(true);
}

}  // namespace moka::debugging
