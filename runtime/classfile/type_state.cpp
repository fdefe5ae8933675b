// The checked operations on locals and operands, and the text of a VerifyError.
#include "runtime/classfile/type_state.h"

#include <fmt/core.h>

#include <algorithm>

#include "runtime/bytecode/bytecodes.h"

namespace moka::verifier {

TypeState::TypeState(const VerifierInput& input, ClassQuestions& questions)
    : input_(input), pool_(input.pool), types_(input, questions), maps_(input.pool, types_) {}

Verdict TypeState::takeVerdict() {
  if (types_.wasUnanswered()) return Rejection{Rejection::Kind::Unanswered, ""};
  return std::move(verdict_);
}

std::string TypeState::describeAll(std::span<const Type> types) const {
  constexpr size_t kMostShown = 256;
  std::string list;
  for (Type type : types.first(std::min(types.size(), kMostShown))) {
    list += (list.empty() ? " " : ", ") + types_.describe(type);
  }
  return list;
}

void TypeState::fail(std::string_view problem, std::string_view reason) {
  if (hasFailed()) return;
  std::string_view opcode = bci_ < method_->codeLength ? nameOf(Bytecode{method_->code()[bci_]}) : "<end>";
  std::string message = fmt::format("{}\nException Details:\n  Location:\n    {}.{}{} @{}: {}\n", problem, input_.name,
                                    method_->name, method_->descriptor, bci_, opcode);
  if (!reason.empty()) message += fmt::format("  Reason:\n    {}\n", reason);
  message +=
      fmt::format("  Current Frame:\n    bci: @{}\n    flags: {{{} }}\n    locals: {{{} }}\n    stack: {{{} }}\n", bci_,
                  isThisUninitialized_ ? " flagThisUninit" : "", describeAll(locals_),
                  describeAll(std::span(stack_).first(depthBefore_)));
  verdict_ = Rejection{Rejection::Kind::VerifyError, std::move(message)};
}

void TypeState::failType(std::string_view problem, Type found, std::string_view place, int index,
                         std::string_view wanted) {
  if (hasFailed()) return;
  fail(problem, fmt::format("Type {} (current frame, {}[{}]) is not assignable to {}", types_.describe(found), place,
                            index, wanted));
}

void TypeState::spend(int64_t steps) {
  stepsLeft_ -= steps;
  if (stepsLeft_ < 0) fail("Too complex to verify", "It has too many locals for its number of branches and handlers.");
}

void TypeState::beginMethod(const Method& method) {
  method_ = &method;
  stepsLeft_ += kStepsPerCodeByte * method.codeLength;
  if (stack_.size() < method.maxStack) stack_.resize(method.maxStack);
  locals_.clear();
  depth_ = 0;
  beginInstruction(0);
}

Type TypeState::popReference() {
  Type found = popSlot();
  if (!found.isReference()) failType("Bad type on operand stack", found, "stack", depth_, "reference type");
  return found;
}

Type TypeState::load(int index, char kind) {
  Type found = localAt(index);
  bool fits = kind == Type::kObject ? found.isReference() : found.is(kind);
  if (fits) [[likely]]
    return found;
  if (index >= method_->maxLocals)
    fail("Illegal local variable number", fmt::format("Local index {} is invalid", index));
  failType("Bad local variable type", found, "locals", index,
           kind == Type::kObject ? "reference type" : types_.describe(Type::of(kind)));
  return {};
}

// Sets the type of a local. If that overwrites one half of a long or double, the other half becomes unusable too.
void TypeState::store(int index, Type type) {
  int last = index + (type.isWide() ? 1 : 0);
  if (last >= method_->maxLocals) {
    return fail("Local variable table overflow", fmt::format("Local index {} is invalid", index));
  }
  if (last >= std::ssize(locals_)) {
    spend(last - std::ssize(locals_));
    locals_.resize(last + 1);
  }
  if (locals_[index] == type) return;
  localsChanged_ = true;
  if (locals_[index].isSecondHalf()) locals_[index - 1] = {};
  if (locals_[last].isWide()) locals_[last + 1] = {};
  locals_[index] = type;
  if (type.isWide()) locals_[last] = type.secondHalf();
}

void TypeState::markInitialized(Type uninitialized, Type type) {
  spend(std::ssize(locals_) + depth_);
  std::replace(stack_.begin(), stack_.begin() + depth_, uninitialized, type);
  for (Type& local : locals_) {
    if (local != uninitialized) continue;
    local = type;
    localsChanged_ = true;
  }
}

void TypeState::checkFlowTo(const StackMaps::Frame& frame, std::span<const Type> stack, std::string_view problem) {
  spend(frame.localCount + frame.stackCount);
  if (hasFailed()) return;
  auto message = [&] { return fmt::format("{} {}", problem, frame.bci); };
  auto compare = [&](Type found, Type wanted, std::string_view place, int index) {
    if (found == wanted || hasFailed() || types_.isAssignable(found, wanted)) return;
    failType(message(), found, place, index,
             fmt::format("{} (stack map, {}[{}])", types_.describe(wanted), place, index));
  };
  if (std::ssize(stack) != frame.stackCount)
    return fail(message(), "Current frame's stack size doesn't match stackmap.");
  maps_.forEachLocal(frame, [&](int index, Type wanted) { compare(localAt(index), wanted, "locals", index); });
  for (int i = 0; i < frame.stackCount; i++) compare(stack[i], maps_.stackOf(frame)[i], "stack", i);
  if (isThisUninitialized_ && !frame.isThisUninitialized) {
    fail(message(), "Current frame's flags are not assignable to stack map frame's.");
  }
}

void TypeState::adoptFrame(const StackMaps::Frame& frame) {
  spend(frame.localCount + frame.stackCount);
  locals_.resize(frame.localCount);
  maps_.forEachLocal(frame, [&](int index, Type type) { locals_[index] = type; });
  std::ranges::copy(maps_.stackOf(frame), stack_.begin());
  depthBefore_ = depth_ = frame.stackCount;
  isThisUninitialized_ = frame.isThisUninitialized;
  localsChanged_ = true;
}

}  // namespace moka::verifier
