// Walks the frames of a thread that is stopped, or is the caller. All tiers share the native stack, and one chain of
// frame pointers links their frames.
#pragma once

#include "runtime/code/code_image.h"
#include "runtime/code/x86/saved_registers.h"
#include "runtime/object/method.h"

namespace moka {

class RootVisitor;

// The return address and the saved frame pointer, which a call and the callee's prologue push. A frame pointer points
// at one of these.
struct FrameLink {
  FrameLink* callerFrame;
  CodeAddress returnAddress;
};

// The fixed part of the frame of an interpreted or native method, which lies just below its frame pointer. Below it are
// the locals and then the operand stack, both growing downwards.
struct InterpreterFrame {
  uint64_t resultTable;  // During a call: the dispatch table for the type of its result.
  Slot* sp;              // The last operand in use; during a call, without the arguments.
  const uint8_t* bcp;    // In Method::quickCode. Null before the method has begun.
  Method* method;        // Null once the frame only passes a call on to compiled code.

  static InterpreterFrame& at(FrameLink* link) { return reinterpret_cast<InterpreterFrame*>(link)[-1]; }

  FrameLink* framePointer() { return reinterpret_cast<FrameLink*>(this + 1); }
  Slot& local(int index) { return reinterpret_cast<Slot*>(this)[-1 - index]; }
  Slot& operand(int index) { return local(method->maxLocals + index); }
  Slot* emptyStack() { return &operand(-1); }
  int stackDepth() { return static_cast<int>(emptyStack() - sp); }
  int bci() const { return bcp == nullptr ? 0 : static_cast<int>(bcp - method->quickCode.get()); }
};

// A frame on the native stack, which may hold several inlined Java methods. It is identified by the link that its
// callee pushed, since that has both its frame pointer and its current address.
class Frame {
 public:
  enum class Kind : uint8_t { Interpreted, Compiled, Entry, End };

  Frame(Thread& thread, FrameLink* calleeLink) : Frame(&thread, calleeLink) {}
  // `thread` is null for the frames of a continuation that is not running, which can only be read: see FrozenFrames.
  Frame(Thread* thread, FrameLink* calleeLink);
  static Frame top(Thread& thread);

  Thread& thread() const { return *thread_; }
  Kind kind() const { return kind_; }
  bool atEnd() const { return kind_ == Kind::End; }
  // An Entry frame is a call from C++ into Java. Its caller is the last Java frame before that C++ code.
  Frame caller() const;

  FrameLink* calleeLink() const { return calleeLink_; }
  FrameLink* framePointer() const { return calleeLink_->callerFrame; }
  CodeAddress pc() const { return pc_; }  // The real return address, even if the return is diverted.

  InterpreterFrame& interpreted() const { return InterpreterFrame::at(framePointer()); }

  CompiledMethod& code() const { return *code_; }
  ReturnPoint& site() const;
  Slot read(Location location) const;
  Slot* addressOf(Location location) const;  // Null unless the location is a Stack or Register one.

  // Makes a compiled frame continue in the interpreter when its callee returns, by diverting the return address to the
  // deoptimisation stub.
  void deoptimizeOnReturn() const;
  bool willDeoptimize() const { return pc_ != calleeLink_->returnAddress; }
  // Undoes deoptimizeOnReturn(), if it was called.
  void forgetDiversion() const;

  void visitRoots(RootVisitor& visitor) const;

 private:
  Thread* thread_;
  FrameLink* calleeLink_;
  CodeAddress pc_ = nullptr;
  CompiledMethod* code_ = nullptr;
  Kind kind_ = Kind::End;
};

void visitFrameRoots(Thread& thread, RootVisitor& visitor);

// The Java frames of a thread that is the caller or stopped, youngest first, with inlined methods as frames of their
// own. A walk of the caller's own stack stays valid across safepoints and calls.
//
//   for (JavaFrames frames(self); !frames.atEnd(); frames.next()) ...
class JavaFrames {
 public:
  explicit JavaFrames(Thread& thread) : JavaFrames(Frame::top(thread)) {}
  // The walk ends before the frame that `end` links to.
  explicit JavaFrames(Frame frame, const FrameLink* end = nullptr) : frame_(frame), end_(end) { skipToJavaFrame(); }
  // While a virtual thread is mounted, the stack holds the frames of two Java threads. The first of these walks only
  // the virtual thread's, and the second only its carrier's. At other times each walks all frames.
  static JavaFrames ofCurrentThread(Thread& thread);
  static JavaFrames ofPlatformThread(Thread& thread);

  bool atEnd() const { return frame_.atEnd(); }
  void next();

  Method* method() const { return method_; }
  int bci() const { return bci_; }
  int level() const;  // 0 in the interpreter.
  const Frame& physical() const { return frame_; }
  const Scope* scope() const { return scope_; }  // Null in the interpreter.
  // False if the method is native, or has only received its arguments.
  bool hasBegun() const { return scope_ != nullptr ? scope_->bci >= 0 : frame_.interpreted().bcp != nullptr; }
  // Reads a local variable that holds a reference. It is null if compiled code has no further use for it.
  Object* referenceLocal(int index) const;

 private:
  void skipToJavaFrame();
  void enterScope(int32_t scope);

  Frame frame_;
  const FrameLink* end_;
  Method* method_ = nullptr;
  int bci_ = 0;
  const Scope* scope_ = nullptr;
};

}  // namespace moka
