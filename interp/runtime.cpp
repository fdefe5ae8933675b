#include "interp/runtime.h"

#include <algorithm>
#include <optional>

#include "interp/debug_hooks.h"
#include "runtime/base/jdk.h"
#include "runtime/bytecode/bytecodes.h"
#include "runtime/bytecode/descriptor.h"
#include "runtime/code/compiled_method.h"
#include "runtime/code/debugged_frames.h"
#include "runtime/code/tiering.h"
#include "runtime/exec/stack_check.h"
#include "runtime/exec/unwinder.h"
#include "runtime/exec/virtual_blocking.h"
#include "runtime/heap/allocation.h"
#include "runtime/link/constants.h"
#include "runtime/link/errors.h"
#include "runtime/link/finalizable.h"
#include "runtime/link/metaspace.h"
#include "runtime/link/site.h"
#include "runtime/object/profile.h"
#include "runtime/thread/async.h"
#include "runtime/thread/locking.h"

namespace moka::interp {
namespace {

Instruction instructionOf(InterpreterFrame& frame) { return {frame.method->code(), frame.bci()}; }

// Finishes the present bytecode: pops its operands, pushes its result, and moves on to the next one.
void complete(InterpreterFrame& frame, int poppedSlots, Value result = {}) {
  frame.sp += poppedSlots;
  for (int i = 0; i < slotCount(result.type()); i++) *--frame.sp = result.asSlot();
  frame.bcp += instructionOf(frame).length();
}

Handle methodLock(InterpreterFrame& frame) {
  return frame.method->isStatic() ? frame.method->holder->mirror() : Handle(&frame.local(0).ref);
}

void noteLockInFrame(Thread& self, Handle object) {
  self.stack.frameLocks.push_back({topFrame(self).framePointer(), object.get()});
}

void completeMonitorEnter(Thread& self, Handle object) {
  noteLockInFrame(self, object);
  complete(topFrame(self), 1);
}

// The number of locks that the top frame holds. They are the last entries of the thread's list.
int lockCountOf(Thread& self, InterpreterFrame& frame) {
  auto isOlder = [&](FrameLock lock) { return lock.frame != frame.framePointer(); };
  auto youngest = self.stack.frameLocks.rbegin();
  return static_cast<int>(std::find_if(youngest, self.stack.frameLocks.rend(), isOlder) - youngest);
}

// Whether a debugger keeps this frame from going over to compiled code. That can change at any safepoint.
bool mustStayInterpreted(Thread& self, InterpreterFrame& frame) {
  return self.debug.has(DebugState::kInterpreted) || frame.method->reasonsToInterpret > 0 ||
         DebuggedFrames::concerns(self, frame.framePointer());
}

uint64_t invokeNative(Thread& self, InterpreterFrame& frame) {
  if (self.debug.has(DebugState::kEntries)) [[unlikely]]
    reportEntry(self);
  return frame.method->nativeInvoker(self, *frame.method, &frame.local(0));
}

uint64_t invokeSynchronizedNative(Thread& self, InterpreterFrame& frame) {
  locking::Lock lock(self, methodLock(frame));
  return invokeNative(self, frame);
}

bool isInterfaceCall(Thread& self) {
  JavaFrames caller(self);
  return !caller.atEnd() && !caller.method()->code().empty() &&
         Instruction(caller.method()->code(), caller.bci()).opcode() == Bytecode::invokeinterface;
}

}  // namespace

Result<bool> beginMethodSlowly(Thread& self) {
  InterpreterFrame& frame = topFrame(self);
  Method& method = *frame.method;
  MOKA_TRY(checkStack(self, &frame.operand(method.maxStack)));
  MOKA_TRY(async::pollAndThrow(self));
  if (method.quickCode == nullptr) MOKA_TRY(metaspace::checkRoomToRun(self));
  prepareMethod(method);
  if (method.invocationBudget >= 0 || mustStayInterpreted(self, frame)) return false;
  if (wakeCode(method)) return true;
  if (tiering == nullptr) {
    method.invocationBudget = method.backEdgeBudget = INT32_MAX;
    return false;
  }
  tiering->onInvocations(self, method);
  return method.compiled.load() != nullptr && !mustStayInterpreted(self, frame);
}

void lockMethod(Thread& self) { enterOrUnmount(self, methodLock(topFrame(self)), noteLockInFrame); }

Result<void> unlockMethod(Thread& self) {
  return releaseFrameLocks(self, topFrame(self)) ? Result<void>() : raise(self, Error::IllegalMonitorState);
}

Result<void> registerReceiverIfFinalizable(Thread& self) {
  return registerIfFinalizable(self, Handle(&topFrame(self).local(0).ref));
}

Result<uint64_t> runNativeMethod(Thread& self) {
  InterpreterFrame& frame = topFrame(self);
  Method& method = *frame.method;
  if (reinterpret_cast<uintptr_t>(&frame) < self.stackLimit.load(std::memory_order_relaxed)) [[unlikely]] {
    MOKA_TRY(checkStack(self, &frame));
    MOKA_TRY(async::pollAndThrow(self));
  }
  return endNativeMethod(self,
                         method.isSynchronized() ? invokeSynchronizedNative(self, frame) : invokeNative(self, frame));
}

uint64_t endNativeMethod(Thread& self, uint64_t result) {
  if (!self.debug.has(DebugState::kExits) || self.hasException()) return result;
  bool hasYielded = Frame::top(self).kind() == Frame::Kind::Entry;
  return hasYielded ? result : reportNativeReturn(self, topFrame(self), result);
}

Slot* takeBackEdgeSlowly(Thread& self) {
  InterpreterFrame& frame = topFrame(self);
  Method& method = *frame.method;
  if (!async::pollAndThrow(self) || method.backEdgeBudget >= 0) return nullptr;
  if (tiering == nullptr) {
    method.backEdgeBudget = INT32_MAX;
    return nullptr;
  }
  if (mustStayInterpreted(self, frame)) {
    constexpr int32_t kTurnsToAskAgain = 1000;
    method.backEdgeBudget = kTurnsToAskAgain;
    return nullptr;
  }
  int locks = lockCountOf(self, frame);
  CompiledMethod* code = tiering->onBackEdges(self, method, frame.bci(), locks, frame.stackDepth() == 0);
  if (code == nullptr || code->isInvalid || mustStayInterpreted(self, frame)) return nullptr;

  std::vector<Slot>& buffer = self.transferBuffer;
  buffer.assign(1, {.bits = reinterpret_cast<uint64_t>(code->entry())});
  for (int i = 0; i < method.maxLocals; i++) buffer.push_back(frame.local(i));
  for (FrameLock lock : std::span(self.stack.frameLocks).last(locks)) buffer.push_back({.ref = lock.object});
  self.stack.frameLocks.resize(self.stack.frameLocks.size() - locks);
  return buffer.data();
}

Result<void> pushOtherConstant(Thread& self) {
  InterpreterFrame& frame = topFrame(self);
  complete(frame, 0, MOKA_TRY(resolveConstant(self, *frame.method->version, instructionOf(frame).poolIndex())));
  return {};
}

Result<void> createArray(Thread& self) {
  InterpreterFrame& frame = topFrame(self);
  Instruction instruction = instructionOf(frame);
  if (instruction.opcode() == Bytecode::newarray) {
    complete(frame, 1, MOKA_TRY(newArray(self, instruction.arrayType(), frame.sp->i)));
    return {};
  }
  Class* arrayClass = MOKA_TRY(linkSite(self, *frame.method, frame.bci()))->klass;
  int count = instruction.opcode() == Bytecode::anewarray ? 1 : instruction.dimensions();
  int32_t lengths[UINT8_MAX];
  for (int i = 0; i < count; i++) lengths[i] = frame.sp[count - 1 - i].i;
  complete(frame, count, MOKA_TRY(newMultiArray(self, arrayClass, {lengths, static_cast<size_t>(count)})));
  return {};
}

Result<void> enterMonitor(Thread& self) {
  InterpreterFrame& frame = topFrame(self);
  if (frame.sp->ref == nullptr) return throwNullPointer(self);
  enterOrUnmount(self, Handle(&frame.sp->ref), completeMonitorEnter);
  return {};
}

Result<void> exitMonitor(Thread& self) {
  InterpreterFrame& frame = topFrame(self);
  Object* object = frame.sp->ref;
  if (object == nullptr) return throwNullPointer(self);
  for (auto lock = self.stack.frameLocks.end();
       lock != self.stack.frameLocks.begin() && (--lock)->frame == frame.framePointer();) {
    if (lock->object != object) continue;
    self.stack.frameLocks.erase(lock);
    if (!locking::exit(self, object)) break;
    complete(frame, 1);
    return {};
  }
  return raise(self, Error::IllegalMonitorState);
}

Result<Handle> createInstance(Thread& self) {
  InterpreterFrame& frame = topFrame(self);
  return newInstance(self, siteAt(*frame.method, frame.bci()).klass);
}

Result<Method*> selectChecked(Thread& self) {
  InterpreterFrame& frame = topFrame(self);
  const Site& site = siteAt(*frame.method, frame.bci());
  return selectTarget(self, site, frame.sp[site.argumentSlots - 1].ref->klass());
}

Thrown throwFromStack(Thread& self) {
  Handle exception(&topFrame(self).sp->ref);
  return exception ? raise(self, exception) : throwNullPointer(self);
}

Thrown throwNullPointer(Thread& self) { return raise(self, Error::NullPointer); }

Thrown throwUncallable(Thread& self, Method* method, Object* receiver) {
  if (method == nullptr) return raiseMessage(self, Error::IncompatibleClassChange, "The receiver lacks the interface");
  if (method->kind == MethodKind::ConflictingDefaults) {
    // The specification asks for IncompatibleClassChangeError. Through an interface, older HotSpots throw a subclass.
    constexpr Releases kThrowSubclass = upTo(21);
    bool throwsSubclass = kThrowSubclass.includeThisOne() && isInterfaceCall(self);
    return raise(self, throwsSubclass ? Error::AbstractMethod : Error::IncompatibleClassChange,
                 "Conflicting default methods for '{}'", method->externalName());
  }
  if (method->kind == MethodKind::NotPublic) return raise(self, Error::IllegalAccess, "'{}'", method->externalName());
  if (method->kind == MethodKind::Deleted) return raise(self, Error::NoSuchMethod, "'{}'", method->externalName());
  if (receiver == nullptr) return throwNullPointer(self);
  return raise(
      self, Error::AbstractMethod,
      "Receiver class {} does not define or inherit an implementation of the resolved method 'abstract {}' of {} {}.",
      receiver->klass()->externalName(), externalMethodName("", method->name, method->descriptor),
      method->holder->isInterface() ? "interface" : "abstract class", method->holder->externalName());
}

Thrown throwIllegalOpcode(Thread& self) {
  return raise(self, Error::Verify, "Bad bytecode or operand type in '{}'", topFrame(self).method->externalName());
}

void throwPending(Thread& self) { MOKA_CHECK(self.hasException()); }

int64_t switchDistance(Method* method, const uint8_t* bcp, int32_t key) {
  Instruction instruction(method->code(), static_cast<int>(bcp - method->quickCode.get()));
  int64_t count = instruction.caseCount();
  int64_t index = 0;
  if (instruction.opcode() == Bytecode::tableswitch) {
    index = int64_t{key} - instruction.caseKey(0);
  } else {
    for (int64_t end = count; index < end;) {
      int64_t middle = (index + end) / 2;
      if (instruction.caseKey(middle) < key) {
        index = middle + 1;
      } else {
        end = middle;
      }
    }
  }
  bool matches = index >= 0 && index < count && instruction.caseKey(index) == key;
  if (MethodProfile* profile = method->profile) profile->switchAt(instruction.bci())[matches ? index + 1 : 0]++;
  return (matches ? instruction.caseTarget(index) : instruction.defaultTarget()) - instruction.bci();
}

}  // namespace moka::interp
