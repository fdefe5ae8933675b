// The types of the locals and operands at one instruction, and the checked operations on them.
//
// A failed check is recorded, if it is the first, and the operation goes on with harmless values. So the caller asks
// hasFailed() once for each instruction.
#pragma once

#include "runtime/classfile/stack_maps.h"

namespace moka::verifier {

class TypeState {
 public:
  TypeState(const VerifierInput& input, ClassQuestions& questions);

  Verdict takeVerdict();

 protected:
  // A limit on the types compared or copied, far above what a compiler's output needs. It makes the time linear.
  static constexpr int64_t kBaseSteps = int64_t{1} << 27;
  static constexpr int64_t kStepsPerCodeByte = 1 << 9;

  bool hasFailed() const { return !verdict_; }
  void fail(std::string_view problem, std::string_view reason = {});
  void failType(std::string_view problem, Type found, std::string_view place, int index, std::string_view wanted);
  void spend(int64_t steps);

  void beginMethod(const Method& method);
  void beginInstruction(int bci) {
    bci_ = bci;
    depthBefore_ = depth_;
  }

  void pushSlot(Type type) {
    if (depth_ == method_->maxStack) [[unlikely]]
      return fail("Operand stack overflow", "Exceeded max stack size.");
    stack_[depth_++] = type;
  }
  void push(Type type) {
    pushSlot(type);
    if (type.isWide()) pushSlot(type.secondHalf());
  }

  Type popSlot() {
    if (depth_ > 0) [[likely]]
      return stack_[--depth_];
    fail("Operand stack underflow", "Attempt to pop empty stack.");
    return {};
  }
  // Returns what was there.
  Type pop(Type wanted) {
    if (wanted.isWide()) popAs(wanted.secondHalf());
    return popAs(wanted);
  }
  // It may be uninitialised.
  Type popReference();

  // `kind` is a primitive's, or kObject for any reference.
  Type load(int index, char kind);
  void store(int index, Type type);
  // Marks an object as constructed, wherever it is.
  void markInitialized(Type uninitialized, Type type);

  void checkFlowTo(const StackMaps::Frame& frame, std::span<const Type> stack, std::string_view problem);
  std::span<const Type> stack() const { return {stack_.data(), static_cast<size_t>(depth_)}; }
  void adoptFrame(const StackMaps::Frame& frame);

  const VerifierInput& input_;
  const ConstantPool& pool_;
  TypeTable types_;
  StackMaps maps_;
  const Method* method_ = nullptr;
  int bci_ = 0;
  std::vector<Type> locals_;  // Those past the end are top.
  std::vector<Type> stack_;
  int depth_ = 0;
  bool isThisUninitialized_ = false;
  bool localsChanged_ = false;
  Verdict verdict_;

 private:
  Type popAs(Type wanted) {
    Type found = popSlot();
    if (found != wanted && !hasFailed() && !types_.isAssignable(found, wanted)) [[unlikely]] {
      failType("Bad type on operand stack", found, "stack", depth_, types_.describe(wanted));
    }
    return found;
  }
  Type localAt(int index) const { return index < std::ssize(locals_) ? locals_[index] : Type(); }
  std::string describeAll(std::span<const Type> types) const;

  int depthBefore_ = 0;
  int64_t stepsLeft_ = kBaseSteps;
};

}  // namespace moka::verifier
