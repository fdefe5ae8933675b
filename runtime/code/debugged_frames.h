// What a debugger has attached to the frames of one thread.
//
// A debugger cannot work on a compiled frame as it is: some of its objects do not exist, and several locals may share
// one register. So the frame is first saved: all its values are copied out, with real objects, and the frame is made to
// deoptimise when control returns to it. The debugger reads and changes the copy, and the deoptimiser builds the
// interpreted frames from that.
#pragma once

#include <unordered_map>
#include <vector>

#include "runtime/code/frame.h"

namespace moka {

struct SavedSlot {
  Slot value{};
  bool isReference = false;
};

// The values of one Java frame: all its locals, then its operand stack, and then its locks, all of which are held.
using SavedScope = std::vector<SavedSlot>;
using SavedFrame = std::unordered_map<const Scope*, SavedScope>;

// Names a Java frame: by its frame pointer if it is interpreted, and otherwise by its SavedScope.
using FrameKey = const void*;

// Says that somebody wants to hear when a frame ends.
struct FrameWatch {
  FrameKey frame;
  void* watcher;
  bool operator==(const FrameWatch&) const = default;
};

// Something that the thread is to do in place of a frame's next bytecode.
struct FrameRequest {
  enum class Action : uint8_t {
    Return,     // Returns the one value.
    Pop,        // Ends the frame without a trace. The request then becomes the caller's CallAgain.
    CallAgain,  // Goes back to the invoke at `callBci`, with the values as its arguments.
  };

  FrameKey frame = nullptr;  // Null if there is no request.
  Action action = Action::Return;
  FrameKey caller = nullptr;
  int callBci = 0;
  std::vector<SavedSlot> values{};
};

struct DebuggedFrames {
  std::unordered_map<const FrameLink*, SavedFrame> saved;  // By frame pointer.
  std::vector<FrameWatch> watches;
  FrameRequest request;

  // The thread's own, which is made on first use.
  static DebuggedFrames& of(Thread& thread);
  // The saved values of a compiled frame, or null if it has none.
  static SavedFrame* findSaved(const Frame& frame);
  // Whether an interpreted frame has a watch or a request, and so must stay interpreted.
  static bool concerns(Thread& thread, FrameKey frame);

  // Passes the watches and the request of a saved frame on to the interpreted frame that replaces it.
  void rename(FrameKey from, FrameKey to);
  void visitRoots(RootVisitor& visitor);
};

}  // namespace moka
