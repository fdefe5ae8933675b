// Builds the interpreted frames that replace a compiled one: one for the method, and one for each call inlined at that
// point.
//
// They are laid out in a buffer, because the deoptimiser itself runs on the part of the stack that they will take. The
// stub then pushes the buffer. Memory for the removed objects is found first, so that no safepoint falls between
// reading the old frame and running the new ones.

#include "jit/deopt/deoptimizer.h"

#include "jit/deopt/abandoned_frames.h"
#include "jit/deopt/x86/deoptimization_stub.h"
#include "jit/policy/compile_log.h"
#include "runtime/bytecode/bytecodes.h"
#include "runtime/bytecode/constant_pool.h"
#include "runtime/bytecode/descriptor.h"
#include "runtime/code/compiled_method.h"
#include "runtime/code/debugged_frames.h"
#include "runtime/code/frame.h"
#include "runtime/code/interpreter_entries.h"
#include "runtime/code/object_stack.h"
#include "runtime/exec/rebuilt_objects.h"
#include "runtime/link/site.h"
#include "runtime/thread/locking.h"
#include "runtime/thread/thread.h"

namespace moka::jit {
namespace {

BasicType resultOfCallAt(const Scope& scope) {
  Instruction invoke(scope.method->code(), scope.bci);
  return MethodDescriptor(scope.method->pool().memberDescriptor(invoke.poolIndex())).returnType();
}

class FrameBuilder {
 public:
  FrameBuilder(Thread& self, const Frame& frame, const RebuiltObjects& objects)
      : self_(self), frame_(frame), objects_(objects), words_(self.transferBuffer) {
    words_.clear();
  }

  // Pushes the frame of a scope after those of its callers, and then the link that leads into it.
  void build(const Scope& scope, Resume resume, bool throws) {
    const CodeImage& image = frame_.code().image;
    if (scope.caller != Scope::kNone) build(image.scopes[scope.caller], Resume::AfterCall, false);
    Method& method = *scope.method;
    prepareMethod(method);
    Slot* framePointer = top();
    CodeAddress continuation = scope.bci == kMethodEntryBci ? interpreter.beginMethod : interpreter.reexecute;
    uint32_t resultTable = 0;
    if (throws) {
      continuation = interpreter.rethrow;
    } else if (resume == Resume::AfterCall) {
      resultTable = interpreter.resultTables[static_cast<int>(resultOfCallAt(scope))];
      continuation = interpreter.afterCall[Instruction(method.code(), scope.bci).length() == 5 ? 1 : 0];
    }

    pushHead(&method, scope.bci == kMethodEntryBci ? nullptr : method.quickCode + scope.bci,
             method.maxLocals + scope.stackCount, resultTable);
    if (SavedFrame* saved = DebuggedFrames::findSaved(frame_)) {
      pushSavedValues(scope, saved->at(&scope), framePointer);
    } else {
      pushValues(scope, framePointer);
    }
    finish(framePointer, continuation);
  }

  // Pushes one frame without a method, which only passes the pending exception on to its caller.
  void buildThrowing() {
    Slot* framePointer = top();
    pushHead(nullptr, nullptr, 0, 0);
    finish(framePointer, interpreter.rethrow);
  }

 private:
  // Pushes a scope's locals and operands, and makes its locks those of the new frame.
  void pushValues(const Scope& scope, Slot* framePointer) {
    const Location* value = frame_.code().image.values.data() + scope.firstValue;
    for (int i = 0; i < scope.method->maxLocals; i++)
      words_.push_back(i < scope.localCount ? objects_.read(*value++) : Slot{});
    for (int i = 0; i < scope.stackCount; i++) words_.push_back(objects_.read(*value++));
    for (uint32_t i = 0, elided = scope.elidedLocks; i < scope.lockCount; i++, elided >>= 1) {
      Object* object = objects_.read(*value++).ref;
      self_.stack.frameLocks.push_back({framePointer, object});
      // This cannot block, as no other thread has seen the object.
      if ((elided & 1) != 0) locking::enter(self_, Handle(&object));
    }
  }

  // The same for a frame that a debugger has saved, and may have changed.
  void pushSavedValues(const Scope& scope, const SavedScope& saved, Slot* framePointer) {
    for (SavedSlot slot : std::span(saved).first(saved.size() - scope.lockCount)) words_.push_back(slot.value);
    for (SavedSlot lock : std::span(saved).last(scope.lockCount))
      self_.stack.frameLocks.push_back({framePointer, lock.value.ref});
    self_.debug.frames->rename(&saved, framePointer);
  }

  // Pushes the fixed part of a frame, an InterpreterFrame. `slotCount` locals and operands will follow it.
  void pushHead(Method* method, const uint8_t* bcp, int slotCount, uint32_t resultTable) {
    Slot* sp = top() - sizeof(InterpreterFrame) / sizeof(Slot) - slotCount;
    push(method);
    push(bcp);
    push(sp);
    words_.push_back({.bits = resultTable});
  }

  // Ends a frame as a call from it would: aligns the stack, and pushes the return address and the frame pointer.
  void finish(Slot* framePointer, CodeAddress continuation) {
    if (words_.size() % 2 != 0) push(nullptr);
    push(continuation);
    push(framePointer);
  }

  Slot* top() const { return reinterpret_cast<Slot*>(frame_.framePointer()) - words_.size(); }
  void push(const void* pointer) { words_.push_back({.bits = reinterpret_cast<uint64_t>(pointer)}); }

  Thread& self_;
  const Frame& frame_;
  const RebuiltObjects& objects_;
  std::vector<Slot>& words_;
};

}  // namespace

FrameWords rebuildFrames(Thread& self) {
  Frame frame = Frame::top(self);
  const ReturnPoint& site = frame.site();
  MOKA_CHECK(site.scope != Scope::kNone && (site.resume != Resume::Never || self.hasException()));
  const Scope& scope = frame.code().image.scopes[site.scope];
  logDeoptimization(frame.code(), scope);
  HandleScope handles(self);
  bool resultIsReference =
      site.resume == Resume::AfterCall && !self.hasException() && resultOfCallAt(scope) == BasicType::Reference;
  Slot* savedResult = frame.addressOf({Location::Kind::Register, kResultRegister, true});
  Handle result = self.handle(resultIsReference ? savedResult->ref : nullptr);
  RebuiltObjects objects(frame);
  WhenSpent whenSpent = effortToSave(self, frame);
  // A debugger may save the frame at either of these two safepoints, and the objects are then those that it has made.
  auto isSaved = [&] { return DebuggedFrames::findSaved(frame) != nullptr; };
  bool hasObjects =
      object_stack::vacate(self, frame, result, whenSpent) && (isSaved() || objects.make(self, scope, whenSpent));
  if (hasObjects || isSaved()) {
    if (resultIsReference) savedResult->ref = result.get();
    FrameBuilder(self, frame, objects).build(scope, site.resume, self.hasException());
  } else {
    abandon(self, frame);
    FrameBuilder(self, frame, objects).buildThrowing();
  }
  if (isSaved()) self.debug.frames->saved.erase(frame.framePointer());
  frame.forgetDiversion();
  return {self.transferBuffer.data(), self.transferBuffer.data() + self.transferBuffer.size()};
}

}  // namespace moka::jit
