// The types of the locals and operands at one instruction, and the checked operations on them.
//
// A failed check does not stop the operation, which goes on with harmless values. Only the first failure is recorded.
// So the caller need not test each operation, and asks hasFailed() once for each instruction.
#pragma once

#include "runtime/classfile/stack_maps.h"

namespace moka::verifier {

class TypeState {
 public:
  TypeState(const VerifierInput& input, ClassQuestions& questions);

  // The outcome of all checks so far.
  Verdict takeVerdict();

 protected:
  // The budget of steps for a class, where a step is one type compared or copied. It is far above what a compiler's
  // output needs. It keeps the time linear in the size of the code, even for a class that was crafted to be slow.
  static constexpr int64_t kBaseSteps = int64_t{1} << 27;
  static constexpr int64_t kStepsPerCodeByte = 1 << 9;

  bool hasFailed() const { return !verdict_; }
  // Records a VerifyError, with the location and the current frame in its message.
  void fail(std::string_view problem, std::string_view reason = {});
  // The same, for a wrong type at `index` of `place`, which is "stack" or "locals".
  void failType(std::string_view problem, Type found, std::string_view place, int index, std::string_view wanted);
  // Takes steps from the budget, and fails if it has run out.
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
  // Pops a value that must be assignable to `wanted`, and returns its actual type.
  Type pop(Type wanted) {
    if (wanted.isWide()) popAs(wanted.secondHalf());
    return popAs(wanted);
  }
  // Pops any reference, even one to an object whose constructor has not run.
  Type popReference();

  // Returns the type of a local, which must be of this kind: a primitive's descriptor character, or kObject for any
  // reference.
  Type load(int index, char kind);
  void store(int index, Type type);
  // Replaces the type of an uninitialised object by `type` in every local and operand, once its constructor is called.
  void markInitialized(Type uninitialized, Type type);

  // Checks that control may pass to a declared frame: the current locals and `stack` must be assignable to its types.
  void checkFlowTo(const StackMaps::Frame& frame, std::span<const Type> stack, std::string_view problem);
  std::span<const Type> stack() const { return {stack_.data(), static_cast<size_t>(depth_)}; }
  // Makes a declared frame the current state.
  void adoptFrame(const StackMaps::Frame& frame);

  const VerifierInput& input_;
  const ConstantPool& pool_;
  TypeTable types_;
  StackMaps maps_;
  const Method* method_ = nullptr;
  int bci_ = 0;
  std::vector<Type> locals_;  // A local past the end of this has the type top, so it cannot be read.
  std::vector<Type> stack_;
  int depth_ = 0;
  bool isThisUninitialized_ = false;
  // Whether the locals have changed since they were last checked against the exception handlers.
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

  // The stack's depth before the current instruction, which is what an error message shows.
  int depthBefore_ = 0;
  int64_t stepsLeft_ = kBaseSteps;
};

}  // namespace moka::verifier
