// An interpreter frame whose slots hold IR values. Parsing a bytecode does to it what running the bytecode would do to
// a real frame, and a FrameState is a snapshot of it.
//
// Invariant: popping a value leaves it in its slot until something is pushed. So a bytecode must make all its checks
// before it pushes. Their frame state then still has its operands, and the interpreter can execute it again.
#pragma once

#include <vector>

#include "jit/ir/builder.h"
#include "runtime/object/method.h"

namespace moka::jit {

// The contents of the frame. Each path of control flow has its own copy.
struct Slots {
  std::vector<Node*> values;  // Locals, then the operand stack. nullptr if dead, or the second half of a wide value.
  int depth = 0;              // Of the operand stack.
  std::vector<Node*> locks;   // The locked objects, from the oldest on.
};

class AbstractFrame {
 public:
  // `callerState` is that of the call which is being inlined, or nullptr for the method being compiled.
  AbstractFrame(Builder& b, Method& method, FrameState* callerState);

  Slots slots;

  bool isInlined() const { return callerState_ != nullptr; }
  int inliningDepth() const { return inliningDepth_; }

  // The bytecode being parsed.
  int bci() const { return bci_; }
  void moveTo(int bci);

  void push(Node* value);
  Node* pop();                    // A value of any width.
  Node*& stackSlot(int fromTop);  // 1 is the top.
  Node* local(int index) const { return slots.values[index]; }
  void setLocal(int index, Node* value);
  void setArguments(std::span<Node* const> arguments);
  // Replaces a value by its refined form in every slot that holds it, so that later bytecodes need not repeat a check.
  // Returns `refined`.
  Node* replaceByRefined(Node* value, Node* refined);

  bool isLive(int bci, int local) const;
  // The number of locks held, not counting that of a synchronized method. Negative once that one is released.
  int explicitLockCount() const { return static_cast<int>(slots.locks.size()) - (method_.isSynchronized() ? 1 : 0); }

  // These take snapshots, which differ in where the interpreter resumes. With this one, it executes the present
  // bytecode again.
  FrameState* stateBefore();
  // Goes on after the present invoke, whose arguments have been popped.
  FrameState* stateAfterCall() { return makeState(bci_, slots.depth, true); }
  // Goes on at another bytecode, with the slots as they are now.
  FrameState* stateAt(int bci) { return makeState(bci, slots.depth, false); }
  // Throws at the present bytecode, which discards the operand stack.
  FrameState* stateForThrow() { return makeState(bci_, 0, false); }

 private:
  FrameState* makeState(int bci, int depth, bool afterCall);

  Builder& b_;
  Method& method_;
  const SlotLiveness& liveness_;
  FrameState* callerState_;
  int inliningDepth_ = 0;
  int bci_ = 0;
  int depthBefore_ = 0;
  FrameState* stateBefore_ = nullptr;  // Made when first asked for.
};

}  // namespace moka::jit
