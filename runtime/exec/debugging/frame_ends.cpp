#include "runtime/exec/debugging/frame_ends.h"

#include <algorithm>

#include "runtime/bytecode/slot_liveness.h"
#include "runtime/code/interpreter_entries.h"
#include "runtime/exec/debugging/events.h"
#include "runtime/exec/unwinder.h"

namespace moka::debugging {
namespace {

// Removes the frame's watches, and returns their watchers.
std::vector<void*> takeWatchers(Thread& self, InterpreterFrame& frame) {
  std::vector<void*> watchers;
  if (!self.debug.has(DebugState::kWatchedFrames)) return watchers;
  std::vector<FrameWatch>& watches = self.debug.frames->watches;
  std::erase_if(watches, [&](FrameWatch watch) {
    if (watch.frame == frame.framePointer()) watchers.push_back(watch.watcher);
    return watch.frame == frame.framePointer();
  });
  self.debug.set(DebugState::kWatchedFrames, !watches.empty());
  return watchers;
}

Slot* leave(Thread& self, InterpreterFrame& frame, Slot result) {
  takeWatchers(self, frame);
  static_cast<void>(releaseFrameLocks(self, frame));
  self.transferBuffer.assign(1, result);
  return self.transferBuffer.data();
}

// The popped frame has returned a zero, and this one has gone on to the bytecode after the invoke. Undoes both.
void goBackToCall(InterpreterFrame& frame, const FrameRequest& request) {
  frame.bcp = frame.method->quickCode + request.callBci;
  frame.sp = frame.emptyStack() - frame.method->liveness().at(request.callBci).stackDepth();
  Slot* slot = frame.sp + request.values.size();
  for (SavedSlot argument : request.values) *--slot = argument.value;
}

Slot* returnEarly(Thread& self, InterpreterFrame& frame, bool isEndReported) {
  Slot slot = self.debug.frames->request.values[0].value;
  BasicType type = frame.method->returnType;
  Value result = type == BasicType::Reference ? Value(self.handle(slot.ref)) : Value::primitive(type, slot.bits);
  cancelRequest(self);
  static_cast<void>(releaseFrameLocks(self, frame));
  return isEndReported ? leave(self, frame, result.asSlot()) : finishReturn(self, frame, result);
}

}  // namespace

bool addWatch(Thread& owner, FrameWatch watch) {
  std::vector<FrameWatch>& watches = DebuggedFrames::of(owner).watches;
  if (std::ranges::count(watches, watch) != 0) return false;
  interpreter.watchBytecodes(true);
  watches.push_back(watch);
  owner.debug.set(DebugState::kWatchedFrames, true);
  return true;
}

void removeWatches(JavaFrames frames, void* watcher) {
  if (frames.atEnd() || !frames.physical().thread().debug.has(DebugState::kWatchedFrames)) return;
  DebugState& debug = frames.physical().thread().debug;
  for (; !frames.atEnd(); frames.next()) {
    const SavedFrame* saved = frames.scope() != nullptr ? DebuggedFrames::findSaved(frames.physical()) : nullptr;
    FrameKey key = saved != nullptr ? FrameKey{&saved->at(frames.scope())} : frames.physical().framePointer();
    std::erase(debug.frames->watches, FrameWatch{key, watcher});
  }
  debug.set(DebugState::kWatchedFrames, !debug.frames->watches.empty());
}

bool addRequest(Thread& owner, FrameRequest request) {
  if (owner.debug.has(DebugState::kRequest)) return false;
  interpreter.watchBytecodes(true);
  DebuggedFrames::of(owner).request = std::move(request);
  owner.debug.set(DebugState::kRequest, true);
  return true;
}

void reportEnd(Thread& self, InterpreterFrame& frame, Value result, bool isByException) {
  bool wasEntered = frame.bcp != nullptr || frame.method->kind == MethodKind::Native;
  if (self.debug.has(DebugState::kExits) && wasEntered) events::methodEnding.announce(self, result, isByException);
  if (hasRequest(self, frame) && self.debug.frames->request.action == FrameRequest::Action::Pop) return;
  for (void* watcher : takeWatchers(self, frame)) events::watchedFrameEnding.announce(self, watcher, isByException);
  takeWatchers(self, frame);  // It is too late for any that a listener has added.
}

Value narrowedResult(const Method& method, Value result) {
  switch (method.returnType) {
    case BasicType::Boolean: return Value(result.asInt() & 1);
    case BasicType::Byte: return Value(int32_t{static_cast<int8_t>(result.asInt())});
    case BasicType::Char: return Value(int32_t{static_cast<uint16_t>(result.asInt())});
    case BasicType::Short: return Value(int32_t{static_cast<int16_t>(result.asInt())});
    default: return result;
  }
}

Slot* finishReturn(Thread& self, InterpreterFrame& frame, Value result) {
  reportEnd(self, frame, result, false);
  return hasRequest(self, frame) ? serveRequest(self, frame, true) : leave(self, frame, result.asSlot());
}

Slot* serveRequest(Thread& self, InterpreterFrame& frame, bool isEndReported) {
  if (!hasRequest(self, frame)) return nullptr;
  FrameRequest& request = self.debug.frames->request;
  switch (request.action) {
    case FrameRequest::Action::Return: return returnEarly(self, frame, isEndReported);
    case FrameRequest::Action::Pop:
      request.action = FrameRequest::Action::CallAgain;
      request.frame = std::exchange(request.caller, nullptr);
      return leave(self, frame, Slot{});
    case FrameRequest::Action::CallAgain: goBackToCall(frame, request); break;
  }
  cancelRequest(self);
  return nullptr;
}

void cancelRequest(Thread& self) {
  self.debug.frames->request = {};
  self.debug.set(DebugState::kRequest, false);
}

}  // namespace moka::debugging
