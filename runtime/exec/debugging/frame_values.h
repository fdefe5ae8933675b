// Reads and changes one Java frame for a debugger, whichever tier it runs in. The frame's thread must be the caller or
// unable to run, with the list of threads locked.
#pragma once

#include "runtime/base/result.h"
#include "runtime/code/debugged_frames.h"

namespace moka::debugging {

// The heap has no room for the objects that escape analysis removed from a frame.
struct HeapIsFull {};

class FrameValues {
 public:
  FrameValues() = default;

  // Saves the frame if it is compiled: see debugged_frames.h. It may collect.
  static Result<FrameValues, HeapIsFull> of(Thread& self, const JavaFrames& frame);

  FrameKey key() const;
  // The type of the value in a local, as on the operand stack. Void if it has none.
  BasicType typeOf(int local) const;
  // A reference that this gives is a raw pointer. A value that is written must be of the type that the local has.
  Slot read(int local) const { return saved_ != nullptr ? (*saved_)[local].value : interpreted_->local(local); }
  void write(int local, Value value) const;

 private:
  Method* method_ = nullptr;
  int bci_ = 0;
  bool hasBegun_ = false;  // If not, it has only its arguments.
  // One of these two is null.
  InterpreterFrame* interpreted_ = nullptr;
  SavedScope* saved_ = nullptr;
};

// Saves the compiled ones among these frames that have left out a lock, which takes those locks. It may collect.
Result<void, HeapIsFull> takeElidedLocks(Thread& self, JavaFrames frames);

// Puts all the objects of the owner's frames in the heap, also those that escape analysis has removed, and makes the
// frames notice what others do to them. It may collect.
Result<void, HeapIsFull> exposeAllObjects(Thread& self, Thread& owner);

// The objects that a frame has locked or is trying to lock, youngest first. Call takeElidedLocks() before.
std::vector<Object*> locksOf(const JavaFrames& frame);

}  // namespace moka::debugging
