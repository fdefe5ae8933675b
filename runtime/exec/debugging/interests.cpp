#include "runtime/exec/debugging/interests.h"

#include <algorithm>

#include "runtime/code/compiled_method.h"
#include "runtime/code/frame.h"
#include "runtime/code/interpreter_entries.h"
#include "runtime/code/object_stack.h"
#include "runtime/object/class_group.h"
#include "runtime/thread/safepoint.h"
#include "runtime/thread/threads.h"

namespace moka::debugging {
namespace {

constexpr uint8_t kChosen = DebugState::kInterpreted | DebugState::kThrows | DebugState::kCatches;
// The interests that the interpreter serves only while it watches each bytecode.
constexpr uint8_t kSeenByWatching =
    DebugState::kSteps | DebugState::kExits | DebugState::kWatchedFrames | DebugState::kRequest;

std::atomic<uint8_t> kindsOfStopsInUse = 0;

}  // namespace

void setStop(Method& body, int bci, StopKind kind, bool isSet) {
  if (hasStop(body, bci, kind) == isSet) return;
  if (isSet) {
    kindsOfStopsInUse |= static_cast<uint8_t>(kind);
    interpreter.watchBytecodes(true);
  }
  if (body.stops == nullptr) body.stops = body.group().arena.array<uint8_t>(body.codeLength).data();
  uint8_t& stops = body.stops.get()[bci];
  if (stops == 0) body.reasonsToInterpret++;
  stops ^= static_cast<uint8_t>(kind);
  if (stops == 0) body.reasonsToInterpret--;
}

void leaveCodeWithStops(Thread& self, const WorldStopped& world) {
  invalidateCodeUsing(self, world, [](const Method& body) { return body.reasonsToInterpret > 0; });
}

void noteNoStopsLeft(const WorldStopped& world, StopKind kind) {
  kindsOfStopsInUse &= ~static_cast<uint8_t>(kind);
  stopWatchingIfIdle(world);
}

void stopWatchingIfIdle(const WorldStopped& world) {
  auto needsWatching = [](const Thread* thread) { return thread->debug.has(kSeenByWatching); };
  if (kindsOfStopsInUse == 0 && std::ranges::none_of(threads::all(world), needsWatching))
    interpreter.watchBytecodes(false);
}

uint8_t chosenInterestsOf(const Thread& thread) { return thread.debug.interests & kChosen; }

void setChosenInterests(Thread& self, Thread& owner, uint8_t interests) {
  bool wasInterpreting = owner.debug.has(DebugState::kInterpreted);
  owner.debug.interests = (owner.debug.interests & ~kChosen) | interests;
  if (owner.debug.has(kSeenByWatching)) interpreter.watchBytecodes(true);
  if (wasInterpreting || !owner.debug.has(DebugState::kInterpreted)) return;
  for (Frame frame = Frame::top(owner); !frame.atEnd(); frame = frame.caller()) {
    if (frame.kind() == Frame::Kind::Compiled) frame.deoptimizeOnReturn();
  }
  exposeStackObjects(self, owner);
}

// The frames that made these objects cannot go on either, as they were compiled on the grounds that nobody else has
// them.
void exposeStackObjects(Thread& self, Thread& owner) {
  bool hasObjects = false;
  for (Frame frame = Frame::top(owner); !frame.atEnd(); frame = frame.caller()) {
    if (frame.kind() != Frame::Kind::Compiled || frame.code().image.objectStackBytes == 0) continue;
    frame.deoptimizeOnReturn();
    hasObjects = true;
  }
  if (!hasObjects) return;
  StopTheWorld world(self);
  object_stack::moveAllToHeap(self, world, owner);
}

}  // namespace moka::debugging
