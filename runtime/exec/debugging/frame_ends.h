// Reports the ends of frames to a debugger, and ends frames early when it asks.
#pragma once

#include "runtime/code/debugged_frames.h"
#include "runtime/thread/thread.h"

namespace moka::debugging {

// These two are called by a debugger, while the owner cannot run or is the caller. The first returns false if the watch
// exists already, and the second if the thread has yet to carry out an earlier request.
bool addWatch(Thread& owner, FrameWatch watch);
bool addRequest(Thread& owner, FrameRequest request);
// Removes the watcher's watches from these frames, under the same conditions.
void removeWatches(JavaFrames frames, void* watcher);

// The other functions are about the thread's own top frame, which is interpreted.

// Reports that the frame is about to end, to whoever wants to hear of that.
void reportEnd(Thread& self, InterpreterFrame& frame, Value result, bool isByException);

// Cuts an int down to the method's return type, as ireturn does.
Value narrowedResult(const Method& method, Value result);

// Reports that the frame, which has released its locks, returns. The debugger may then ask for something else. Returns
// the result with which the frame must now return, which is no root.
Slot* finishReturn(Thread& self, InterpreterFrame& frame, Value result);

inline bool hasRequest(Thread& self, InterpreterFrame& frame) {
  return self.debug.has(DebugState::kRequest) && self.debug.frames->request.frame == frame.framePointer();
}

// Carries out the frame's request, if it has one. Returns the result with which the frame must now return, or null if
// it goes on. That result is no root. The frame needs room on the stack for all its operands.
Slot* serveRequest(Thread& self, InterpreterFrame& frame, bool isEndReported);

void cancelRequest(Thread& self);

}  // namespace moka::debugging
