// Copies the frames of a continuation into a jdk.internal.vm.StackChunk, and back to the stack of any thread.
//
// A chunk has two ordinary arrays. A long[] holds the stack's words, and an Object[] the references that were among
// them. So the collectors need no code for frozen frames, and a chunk that nothing refers to is garbage like any
// object.
//
// Invariant: a frozen frame refers to no thread. Its stack objects have been moved to the heap, its locks are entries
// of a lock stack that travel with it, and compiled code reads the thread register anew after each call. It keeps
// no address of its own frame but the frame pointer.
#pragma once

#include <memory_resource>
#include <vector>

#include "runtime/code/frame.h"
#include "runtime/thread/thread.h"

namespace moka {

class FrameShapes;

// What is to happen when frames that left their thread in the middle of a call into the VM are back on a stack.
class Resumption {
 public:
  // Does the rest of that call. It may freeze the frames again.
  virtual void resume(Thread& self) = 0;

 protected:
  ~Resumption() = default;
};

// The frames of the calling thread's innermost continuation, on their way into a chunk. What it has found stays true
// across safepoints.
class FramesToFreeze {
 public:
  explicit FramesToFreeze(Thread& self);

  // Whether there are frames of C++ or of native code among them, which cannot move. Nothing else may be used then.
  bool haveNativeFrames() const { return entryFrame_ == nullptr; }

  // Moves their stack objects to the heap, and gives the continuation a chunk that is large enough. The thread must
  // have called locking::gatherOnLockStack(), if it holds locks that are to go with the frames.
  Result<void> makeRoom();

  // Copies the frames and their locks into that chunk, with no safepoint. The present call into the VM then returns to
  // Continuation.enterSpecial, and must not touch its own frame any more. `resumption` may be null.
  void freeze(Resumption* resumption);

 private:
  struct DerivedPointer {
    Slot* pointer;
    Slot* base;
    auto operator<=>(const DerivedPointer&) const = default;  // NOLINT(modernize-use-nullptr): a false alarm.
  };

  void addUnknown(const Frame& frame, FrameShapes& shapes);
  void addCompiled(const Frame& frame);
  void addCode(CompiledMethod& code);
  void saveDiversions(Slot* copy);
  Slot* end() const;
  std::span<uintptr_t> ownLocks() const;
  std::span<FrameLock> ownFrameLocks() const;

  Thread& self_;
  const RunningContinuation& entry_;
  FrameLink* entryFrame_ = nullptr;  // The frame pointer of the Entry frame below them.
  Slot* start_ = nullptr;            // Their lowest address.
  uint32_t objectStackBytes_ = 0;
  std::byte roomForUsualFrames_[1024];
  std::pmr::monotonic_buffer_resource memory_{roomForUsualFrames_, sizeof roomForUsualFrames_};
  std::pmr::vector<Slot*> references_{&memory_};
  std::pmr::vector<CompiledMethod*> code_{&memory_};
  std::vector<DerivedPointer> derived_;
};

namespace stack_chunk {

// How much stack the chunk's frames take. It is 0 unless they are frozen.
size_t stackBytes(Object* chunk);
// The resumption that the frames were frozen with.
Resumption* resumptionOf(Object* chunk);

// Copies the frames to just below an Entry frame, makes them the thread's youngest, and empties the chunk. A frame
// whose code has been invalidated meanwhile will deoptimise.
void thaw(Thread& self, Object* chunk, FrameLink* entryFrame);

}  // namespace stack_chunk

// A copy of a chunk's frames, which can be walked as a thread's can. Their methods stay valid while the chunk is alive
// and frozen, and their references only until the next safepoint.
class FrozenFrames {
 public:
  FrozenFrames() = default;
  explicit FrozenFrames(Object* chunk) { read(chunk); }
  FrozenFrames(const FrozenFrames&) = delete;
  FrozenFrames& operator=(const FrozenFrames&) = delete;

  // Replaces the copy by one of another chunk, which may be null or empty.
  void read(Object* chunk);
  Frame top() const { return {nullptr, top_}; }

 private:
  std::vector<Slot> words_;
  FrameLink* top_ = nullptr;
};

}  // namespace moka
