#include "jit/frontend/abstract_frame.h"

#include <algorithm>

#include "jit/ir/limits.h"
#include "jit/ir/trace.h"
#include "runtime/bytecode/slot_liveness.h"

namespace moka::jit {
namespace {

bool isWideValue(const Node* value) { return value->type == Type::I64 || value->type == Type::F64; }

}  // namespace

AbstractFrame::AbstractFrame(Builder& b, Method& method, FrameState* callerState)
    : b_(b), method_(method), liveness_(method.liveness()), callerState_(callerState) {
  slots.values.resize(method.maxLocals + method.maxStack + 1);
  for (const FrameState* state = callerState; state != nullptr; state = state->caller) inliningDepth_++;
}

void AbstractFrame::moveTo(int bci) {
  bci_ = bci;
  depthBefore_ = slots.depth;
  stateBefore_ = nullptr;
  if (b_.graph.trace != nullptr) b_.graph.trace->moveTo(inliningDepth_, &method_, bci);
}

void AbstractFrame::push(Node* value) {
  if (!b_.isReachable()) return;
  slots.values[method_.maxLocals + slots.depth++] = value;
  if (isWideValue(value)) slots.values[method_.maxLocals + slots.depth++] = nullptr;
}

Node* AbstractFrame::pop() {
  Node* value = slots.values[method_.maxLocals + --slots.depth];
  return value != nullptr ? value : slots.values[method_.maxLocals + --slots.depth];
}

Node*& AbstractFrame::stackSlot(int fromTop) { return slots.values[method_.maxLocals + slots.depth - fromTop]; }

void AbstractFrame::setLocal(int index, Node* value) {
  std::vector<Node*>& values = slots.values;
  if (index > 0 && values[index - 1] != nullptr && isWideValue(values[index - 1])) values[index - 1] = nullptr;
  values[index] = value;
  if (isWideValue(value)) values[index + 1] = nullptr;
}

void AbstractFrame::setArguments(std::span<Node* const> arguments) {
  int index = 0;
  for (Node* argument : arguments) {
    slots.values[index] = argument;
    index += isWideValue(argument) ? 2 : 1;
  }
}

Node* AbstractFrame::replaceByRefined(Node* value, Node* refined) {
  if (!value->has(kFloating)) std::ranges::replace(slots.values, value, refined);
  return refined;
}

// With subroutines, every local that holds a value counts as live.
bool AbstractFrame::isLive(int bci, int local) const {
  if (bci == FrameState::kMethodEntry) return (local == 0 && method_.isSynchronized()) || isLive(0, local);
  return liveness_.hasSubroutines() || liveness_.at(bci).isLive(local);
}

FrameState* AbstractFrame::stateBefore() {
  if (stateBefore_ == nullptr) stateBefore_ = makeState(bci_, depthBefore_, false);
  return stateBefore_;
}

FrameState* AbstractFrame::makeState(int bci, int depth, bool afterCall) {
  auto liveLocal = [&](int local) { return slots.values[local] != nullptr && isLive(bci, local); };
  int localCount = method_.maxLocals;
  while (localCount > 0 && !liveLocal(localCount - 1)) localCount--;

  limits::spendSlots(method_.maxLocals + depth + slots.locks.size());
  FrameState* state = b_.graph.newState(localCount + depth + slots.locks.size());
  state->method = &method_;
  state->bci = bci;
  state->afterCall = afterCall;
  state->localCount = localCount;
  state->stackCount = depth;
  state->caller = callerState_;
  auto next = state->values.begin();
  auto add = [&](Node* value) { *next++ = value != nullptr ? unrefined(value) : nullptr; };
  for (int i = 0; i < localCount; i++) add(liveLocal(i) ? slots.values[i] : nullptr);
  for (int i = 0; i < depth; i++) add(slots.values[method_.maxLocals + i]);
  for (Node* object : slots.locks) add(object);
  return state;
}

}  // namespace moka::jit
