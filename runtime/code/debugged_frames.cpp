#include "runtime/code/debugged_frames.h"

#include <algorithm>

#include "runtime/object/roots.h"
#include "runtime/thread/thread.h"

namespace moka {

DebuggedFrames& DebuggedFrames::of(Thread& thread) {
  if (thread.debug.frames == nullptr) thread.debug.frames = std::make_shared<DebuggedFrames>();
  return *thread.debug.frames;
}

SavedFrame* DebuggedFrames::findSaved(const Frame& frame) {
  DebuggedFrames* frames = frame.thread().debug.frames.get();
  if (frames == nullptr) return nullptr;
  auto found = frames->saved.find(frame.framePointer());
  return found != frames->saved.end() ? &found->second : nullptr;
}

bool DebuggedFrames::concerns(Thread& thread, FrameKey frame) {
  const DebuggedFrames* frames = thread.debug.frames.get();
  return frames != nullptr && (frames->request.frame == frame || frames->request.caller == frame ||
                               std::ranges::count(frames->watches, frame, &FrameWatch::frame) != 0);
}

void DebuggedFrames::rename(FrameKey from, FrameKey to) {
  for (FrameWatch& watch : watches) {
    if (watch.frame == from) watch.frame = to;
  }
  if (request.frame == from) request.frame = to;
  if (request.caller == from) request.caller = to;
}

void DebuggedFrames::visitRoots(RootVisitor& visitor) {
  auto visitAll = [&](std::vector<SavedSlot>& slots) {
    for (SavedSlot& slot : slots) {
      if (slot.isReference) visitor.visit(&slot.value.ref);
    }
  };
  for (auto& frame : saved) {
    for (auto& scope : frame.second) visitAll(scope.second);
  }
  visitAll(request.values);
}

}  // namespace moka
