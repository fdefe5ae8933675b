// Watches a frame for its end, pops it, or makes it return early. The thread does the last two itself, when it runs
// again.
#include "runtime/bytecode/bytecodes.h"
#include "runtime/bytecode/constant_pool.h"
#include "runtime/bytecode/descriptor.h"
#include "runtime/exec/debugging/frame_ends.h"
#include "runtime/object/heap.h"
#include "runtime/object/local_types.h"
#include "runtime/service/jvmti/debugging/still_threads.h"
#include "runtime/service/jvmti/debugging/values.h"
#include "runtime/service/jvmti/function_table.h"

namespace moka::jvmti {
namespace {

using debugging::FrameValues;

Outcome<> requireBytecode(const JavaFrames& frame) {
  return frame.method()->kind == MethodKind::Bytecode ? Outcome<>() : JVMTI_ERROR_OPAQUE_FRAME;
}

Outcome<> notifyFramePop(Call call, Handle javaThread, jint depth) {
  return changeSuspendedThread(call.self, javaThread, [&](const Subject& subject) -> Outcome<> {
    JavaFrames frame = subject.frames;
    MOKA_TRY(skipFrames(frame, depth));
    MOKA_TRY(requireBytecode(frame));
    FrameKey key = MOKA_TRY(valuesOf(call.self, frame)).key();
    return debugging::addWatch(*subject.thread, {key, &call.env}) ? Outcome<>() : JVMTI_ERROR_DUPLICATE;
  });
}

Outcome<> clearFramePops(Call call, Handle javaThread) {
  return changeSuspendedThread(call.self, javaThread, [&](const Subject& subject) -> Outcome<> {
    debugging::removeWatches(subject.frames, &call.env);
    return {};
  });
}

// An unmounted thread is in the middle of a call into the VM, which it must finish first.
Outcome<> submit(const Subject& subject, FrameRequest request) {
  if (subject.isBorrowed) return JVMTI_ERROR_OPAQUE_FRAME;
  return debugging::addRequest(*subject.thread, std::move(request)) ? Outcome<>() : JVMTI_ERROR_OPAQUE_FRAME;
}

// Whether the VM or native code made the call, as it does for a class's initialiser.
bool isCalledFromOutside(const JavaFrames& callee, const JavaFrames& caller) {
  for (Frame frame = callee.physical(); frame.framePointer() != caller.physical().framePointer();
       frame = frame.caller()) {
    if (frame.kind() == Frame::Kind::Entry) return true;
  }
  return false;
}

// The arguments as they are now. One whose slot has been reused for another type becomes zero.
std::vector<SavedSlot> argumentsOf(const Method& method, FrameValues values) {
  std::vector<SavedSlot> arguments;
  for (BasicType type : argumentTypesOf(method)) {
    auto slot = static_cast<int>(arguments.size());
    bool isIntact = type != BasicType::Void && values.typeOf(slot) == type;
    arguments.push_back({isIntact ? values.read(slot) : Slot{}, type == BasicType::Reference});
  }
  return arguments;
}

// A linkTo method takes one more argument than it passes on: the MemberName of its target. The caller is then the
// lambda form of a direct method handle, which is its first argument and has that MemberName.
Outcome<SavedSlot> findMemberName(const Method& target, FrameValues caller) {
  Object* handle = caller.typeOf(0) == BasicType::Reference ? caller.read(0).ref : nullptr;
  if (handle == nullptr || !handle->klass()->isSubtypeOf(classes.MethodHandle)) return JVMTI_ERROR_OPAQUE_FRAME;
  for (Class* klass = handle->klass(); klass != nullptr; klass = klass->super) {
    if (Field* field =
            klass->findField(target.isConstructor() ? "initMethod" : "member", "Ljava/lang/invoke/MemberName;"))
      return SavedSlot{{.ref = heap::load(handle, field->offset)}, true};
  }
  return JVMTI_ERROR_OPAQUE_FRAME;
}

// Makes the callee's arguments into the operands of the invoke that led to it.
Outcome<> fitToInvoke(std::vector<SavedSlot>& arguments, const Method& callee, const JavaFrames& caller,
                      FrameValues callerValues) {
  Instruction invoke(caller.method()->code(), caller.bci());
  if (!invoke.info().has(BytecodeInfo::kInvoke)) return JVMTI_ERROR_OPAQUE_FRAME;
  bool hasReceiver = invoke.opcode() != Bytecode::invokestatic && invoke.opcode() != Bytecode::invokedynamic;
  MethodDescriptor descriptor(caller.method()->pool().memberDescriptor(invoke.poolIndex()));
  size_t operands = descriptor.parameterSlots() + (hasReceiver ? 1 : 0);
  if (operands == arguments.size() + 1) arguments.push_back(MOKA_TRY(findMemberName(callee, callerValues)));
  if (operands + 1 == arguments.size()) arguments.pop_back();  // The appendix, which the invoke adds itself.
  return operands == arguments.size() ? Outcome<>() : JVMTI_ERROR_OPAQUE_FRAME;
}

Outcome<> popFrame(Call call, Handle javaThread) {
  if (!isThread(javaThread)) return JVMTI_ERROR_INVALID_THREAD;
  return changeSuspendedThread(call.self, javaThread, [&](const Subject& subject) -> Outcome<> {
    JavaFrames callee = subject.frames;
    JavaFrames caller = subject.frames;
    MOKA_TRY(skipFrames(caller, 1));
    MOKA_TRY(requireBytecode(callee));
    MOKA_TRY(requireBytecode(caller));
    if (isCalledFromOutside(callee, caller)) return JVMTI_ERROR_OPAQUE_FRAME;
    FrameValues calleeValues = MOKA_TRY(valuesOf(call.self, callee));
    FrameValues callerValues = MOKA_TRY(valuesOf(call.self, caller));
    FrameRequest request{calleeValues.key(), FrameRequest::Action::Pop, callerValues.key(), caller.bci(),
                         argumentsOf(*callee.method(), calleeValues)};
    MOKA_TRY(fitToInvoke(request.values, *callee.method(), caller, callerValues));
    return submit(subject, std::move(request));
  });
}

// Checks a result against the method's return type, and cuts an int down to that.
Outcome<Value> asResultOf(const Method& method, Value value) {
  if (value.type() != stackType(method.returnType)) return JVMTI_ERROR_TYPE_MISMATCH;
  if (value.type() == BasicType::Reference && value.asHandle() &&
      !fitsDescriptor(*value.asHandle()->klass(), MethodDescriptor(method.descriptor).returnDescriptor()))
    return JVMTI_ERROR_TYPE_MISMATCH;
  return debugging::narrowedResult(method, value);
}

// It takes one value, or none for a void method.
template <typename... T>
Outcome<> forceReturn(Call call, Handle javaThread, T... given) {
  return changeSuspendedThread(call.self, javaThread, [&](const Subject& subject) -> Outcome<> {
    JavaFrames frame = subject.frames;
    MOKA_TRY(skipFrames(frame, 0));
    MOKA_TRY(requireBytecode(frame));
    Value result = MOKA_TRY(asResultOf(*frame.method(), Value(given...)));
    FrameRequest request{MOKA_TRY(valuesOf(call.self, frame)).key(), FrameRequest::Action::Return};
    request.values = {{result.asSlot(), result.type() == BasicType::Reference}};
    return submit(subject, std::move(request));
  });
}

const Subscription kFunctions(tableIsBeingFilled, [](FunctionTable& table) {
  using enum Capability;
  table.offerOnLoad(FramePopEvents, PopFrame, ForceEarlyReturn);
  fill<notifyFramePop, kLive, FramePopEvents>(table.NotifyFramePop);
  if (kClearsFramePops.includeThisOne())
    fill<clearFramePops, kLive, FramePopEvents>(newerEntry<jthread>(table.reserved67));
  fill<popFrame, kLive, PopFrame>(table.PopFrame);
  fill<forceReturn<Handle>, kLive, ForceEarlyReturn>(table.ForceEarlyReturnObject);
  fill<forceReturn<jint>, kLive, ForceEarlyReturn>(table.ForceEarlyReturnInt);
  fill<forceReturn<jlong>, kLive, ForceEarlyReturn>(table.ForceEarlyReturnLong);
  fill<forceReturn<jfloat>, kLive, ForceEarlyReturn>(table.ForceEarlyReturnFloat);
  fill<forceReturn<jdouble>, kLive, ForceEarlyReturn>(table.ForceEarlyReturnDouble);
  fill<forceReturn<>, kLive, ForceEarlyReturn>(table.ForceEarlyReturnVoid);
});

}  // namespace
}  // namespace moka::jvmti
