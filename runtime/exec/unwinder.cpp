#include "runtime/exec/unwinder.h"

#include "runtime/bytecode/constant_pool.h"
#include "runtime/code/compiled_method.h"
#include "runtime/code/interpreter_entries.h"
#include "runtime/code/tiering.h"
#include "runtime/exec/debugging/exception_reports.h"
#include "runtime/exec/debugging/frame_ends.h"
#include "runtime/link/errors.h"
#include "runtime/link/resolution.h"
#include "runtime/object/profile.h"
#include "runtime/thread/locking.h"
#include "runtime/thread/safepoint.h"

namespace moka {
namespace {

// Returns the bci of the handler for the pending exception, or -1. If a handler's class cannot be resolved, the
// resolution error replaces the exception and the search goes on.
int findHandler(Thread& self, Method& method, int bci) {
  for (int i = 0; i < method.handlerCount; i++) {
    ExceptionHandler handler = method.handler(i);
    if (bci < handler.start || bci >= handler.end) continue;
    if (handler.classIndex == 0) return handler.target;
    HandleScope scope(self);
    Handle exception = self.takeException();
    Result<Class*> caught = resolveClass(self, *method.version, handler.classIndex);
    if (!caught) continue;
    self.pendingException = exception.get();
    if (exception->klass()->isSubtypeOf(caught.value())) return handler.target;
  }
  return -1;
}

bool hasUnresolvedHandler(const Method& method, int bci) {
  for (int i = 0; i < method.handlerCount; i++) {
    ExceptionHandler handler = method.handler(i);
    bool needsClass = bci >= handler.start && bci < handler.end && handler.classIndex != 0;
    if (needsClass && method.pool().resolved<Class>(handler.classIndex) == nullptr) return true;
  }
  return false;
}

// A debugger's request to end a frame overrides the exception that the frame was throwing. If the frame has one, this
// drops the exception, makes the frame go on, and returns true.
bool yieldToRequest(Thread& self, const Frame& physical) {
  if (!debugging::hasRequest(self, physical.interpreted())) return false;
  if (physical.interpreted().bcp == nullptr) {
    debugging::cancelRequest(self);
    return false;
  }
  self.pendingException = nullptr;
  physical.calleeLink()->returnAddress = interpreter.reexecute;
  return true;
}

// Reports that the exception ends an interpreted frame. Returns true if the debugger then makes it go on instead.
bool reportUnwinding(Thread& self, const Frame& physical) {
  if (self.debug.interests == 0) [[likely]]
    return false;
  debugging::reportEnd(self, physical.interpreted(), Value(), true);
  return yieldToRequest(self, physical);
}

// Returns true if execution is to resume in this interpreted frame, and sets its return address accordingly. Otherwise
// releases the frame's locks.
bool catchInInterpreter(Thread& self, const Frame& physical, bool isTop) {
  InterpreterFrame& frame = physical.interpreted();
  if (frame.method == nullptr) return false;
  if (frame.bcp == nullptr) return reportUnwinding(self, physical);
  if (yieldToRequest(self, physical)) return true;
  Method& method = *frame.method;
  frame.sp = frame.emptyStack();
  // Resolving a handler's class may run a class loader, for which the frames that are being popped may have left no
  // stack. So really pop them first, by returning to this frame and rethrowing from there.
  if (!isTop && hasUnresolvedHandler(method, frame.bci())) {
    physical.calleeLink()->returnAddress = interpreter.rethrow;
    return true;
  }
  if (tiering != nullptr) recordFailure(method, frame.bci(), kExceptionSeen);
  int target = findHandler(self, method, frame.bci());
  if (target < 0) {
    if (reportUnwinding(self, physical)) return true;
    if (method.hasMonitors && !releaseFrameLocks(self, frame)) raise(self, Error::IllegalMonitorState);
    return false;
  }
  // Poll, because handlers can form a loop that has no backward branch.
  if (self.pollIsArmed()) pollSafepoint(self);
  frame.bcp = method.quickCode + target;
  if (self.debug.has(DebugState::kCatches)) debugging::reportCatch(self);
  physical.calleeLink()->returnAddress = interpreter.catchException;
  return true;
}

// Whether a debugger wants to see what the exception does to this compiled frame, which only the interpreter reports.
bool concernsDebugger(Thread& self, const Frame& frame) {
  if (frame.site().scope == Scope::kNone) return false;
  bool mayCatch = frame.site().handler >= 0;
  return self.debug.has(DebugState::kInterpreted) || (mayCatch && self.debug.has(DebugState::kCatches)) ||
         DebuggedFrames::findSaved(frame) != nullptr;
}

// Returns true if execution is to resume in this compiled frame, at a landing pad or by deoptimising.
bool catchInCompiledCode(Thread& self, const Frame& frame) {
  CompiledMethod& code = frame.code();
  ReturnPoint& site = frame.site();
  if (!site.exceptionRecorded) {
    for (int32_t index = site.scope; index != Scope::kNone; index = code.image.scopes[index].caller) {
      const Scope& scope = code.image.scopes[index];
      if (scope.bci >= 0) recordFailure(*scope.method, scope.bci, kExceptionSeen);
    }
    site.exceptionRecorded = true;
  }
  if ((self.debug.interests != 0 || self.debug.frames != nullptr) && concernsDebugger(self, frame)) [[unlikely]] {
    frame.deoptimizeOnReturn();
    return true;
  }
  if (site.handler == ReturnPoint::kNoHandler) {
    frame.forgetDiversion();
    self.stack.objectStack.top -= code.image.objectStackBytes;
    return false;
  }
  if (site.handler == ReturnPoint::kDeoptimize) {
    frame.deoptimizeOnReturn();
    tiering->onUnexpectedException(self, code);
  } else if (!frame.willDeoptimize()) {
    frame.calleeLink()->returnAddress = code.image.start + site.handler;
  }
  return true;
}

}  // namespace

FrameLink* unwind(Thread& self) {
  const FrameLink* top = self.stack.lastFrame;
  if (self.debug.has(DebugState::kThrows) && !self.debug.isExceptionReported) debugging::reportThrow(self);
  for (Frame frame = Frame::top(self);; frame = frame.caller()) {
    self.stack.lastFrame = frame.calleeLink();
    bool stops = frame.kind() == Frame::Kind::Entry ||
                 (frame.kind() == Frame::Kind::Interpreted ? catchInInterpreter(self, frame, frame.calleeLink() == top)
                                                           : catchInCompiledCode(self, frame));
    if (!stops) continue;
    self.debug.isExceptionReported = true;
    return frame.calleeLink();
  }
}

bool releaseFrameLocks(Thread& self, InterpreterFrame& frame) {
  int released = 0;
  bool wereHeld = true;
  for (; !self.stack.frameLocks.empty() && self.stack.frameLocks.back().frame == frame.framePointer();
       self.stack.frameLocks.pop_back()) {
    wereHeld &= locking::exit(self, self.stack.frameLocks.back().object);
    released++;
  }
  return wereHeld && released == (frame.method->isSynchronized() ? 1 : 0);
}

}  // namespace moka
