// Reads and writes the local variables of a frame.
#include "runtime/bytecode/constant_pool.h"
#include "runtime/code/typed_call.h"
#include "runtime/object/local_types.h"
#include "runtime/service/jvmti/debugging/still_threads.h"
#include "runtime/service/jvmti/debugging/values.h"
#include "runtime/service/jvmti/function_table.h"

namespace moka::jvmti {
namespace {

using debugging::FrameValues;

// The descriptor that the method's table gives the variable in a slot. Empty if the table has none there.
std::string_view declaredType(const JavaFrames& frame, jint slot) {
  const ConstantPool& pool = frame.method()->pool();
  for (LocalVariable variable : localVariablesOf(*frame.method())) {
    if (variable.slot == slot && variable.covers(frame.bci()) && pool.tag(variable.type) == PoolTag::Utf8)
      return pool.utf8(variable.type);
  }
  return {};
}

// Calls use(frame, values) once it has checked that the slot holds a value of the given type.
template <typename Use>
Outcome<> withLocal(Thread& self, Handle javaThread, jint depth, jint slot, BasicType type, Use use) {
  return changeThread(self, javaThread, [&](const Subject& subject) -> Outcome<> {
    JavaFrames frame = subject.frames;
    MOKA_TRY(skipFrames(frame, depth));
    if (frame.method()->isNative()) return JVMTI_ERROR_OPAQUE_FRAME;
    FrameValues values = MOKA_TRY(valuesOf(self, frame));
    BasicType actual = values.typeOf(slot);
    if (actual == BasicType::Void) return JVMTI_ERROR_INVALID_SLOT;
    return actual == type ? use(frame, values) : JVMTI_ERROR_TYPE_MISMATCH;
  });
}

template <typename T>
Outcome<> getPrimitive(Call call, Handle javaThread, jint depth, jint slot, T& result) {
  return withLocal(call.self, javaThread, depth, slot, Value(T{}).type(),
                   [&](const JavaFrames& /*frame*/, FrameValues values) -> Outcome<> {
                     result = typed_call::fromBits<T>(values.read(slot).bits);
                     return {};
                   });
}

Outcome<> getObject(Call call, Handle javaThread, jint depth, jint slot, jobject& result) {
  return withLocal(call.self, javaThread, depth, slot, BasicType::Reference,
                   [&](const JavaFrames& /*frame*/, FrameValues values) -> Outcome<> {
                     result = localReference(call.self, values.read(slot).ref);
                     return {};
                   });
}

// Unlike the others, it serves native methods too.
Outcome<> getReceiver(Call call, Handle javaThread, jint depth, jobject& result) {
  return changeThread(call.self, javaThread, [&](const Subject& subject) -> Outcome<> {
    JavaFrames frame = subject.frames;
    MOKA_TRY(skipFrames(frame, depth));
    if (frame.method()->isStatic()) return JVMTI_ERROR_INVALID_SLOT;
    FrameValues values = MOKA_TRY(valuesOf(call.self, frame));
    if (values.typeOf(0) != BasicType::Reference) return JVMTI_ERROR_INVALID_SLOT;
    result = localReference(call.self, values.read(0).ref);
    return {};
  });
}

template <typename T>
Outcome<> set(Call call, Handle javaThread, jint depth, jint slot, T given) {
  Value value(given);
  return withLocal(call.self, javaThread, depth, slot, value.type(),
                   [&](const JavaFrames& frame, FrameValues values) -> Outcome<> {
                     if constexpr (std::is_same_v<T, Handle>) {
                       std::string_view type = declaredType(frame, slot);
                       if (given && !type.empty() && !fitsDescriptor(*given->klass(), type))
                         return JVMTI_ERROR_TYPE_MISMATCH;
                     }
                     values.write(slot, value);
                     return {};
                   });
}

const Subscription kFunctions(tableIsBeingFilled, [](FunctionTable& table) {
  constexpr Capability kNeeded = Capability::AccessLocalVariables;
  table.offerOnLoad(kNeeded);
  fill<getReceiver, kLive, kNeeded>(table.GetLocalInstance);
  fill<getObject, kLive, kNeeded>(table.GetLocalObject);
  fill<getPrimitive<jint>, kLive, kNeeded>(table.GetLocalInt);
  fill<getPrimitive<jlong>, kLive, kNeeded>(table.GetLocalLong);
  fill<getPrimitive<jfloat>, kLive, kNeeded>(table.GetLocalFloat);
  fill<getPrimitive<jdouble>, kLive, kNeeded>(table.GetLocalDouble);
  fill<set<Handle>, kLive, kNeeded>(table.SetLocalObject);
  fill<set<jint>, kLive, kNeeded>(table.SetLocalInt);
  fill<set<jlong>, kLive, kNeeded>(table.SetLocalLong);
  fill<set<jfloat>, kLive, kNeeded>(table.SetLocalFloat);
  fill<set<jdouble>, kLive, kNeeded>(table.SetLocalDouble);
  capabilitiesAcquired.listen([] {
    // A popped frame's arguments are needed to call it again.
    if (wasEverAcquired(kNeeded) || wasEverAcquired(Capability::PopFrame)) keepsLocalsForDebugger = true;
  });
});

}  // namespace
}  // namespace moka::jvmti
