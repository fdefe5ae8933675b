// The functions that concern no class, thread or object: memory, properties, time and the names of errors.
#include <ctime>

#include "runtime/base/log.h"
#include "runtime/base/machine.h"
#include "runtime/library/jni/jni_support.h"
#include "runtime/library/library.h"
#include "runtime/service/jvmti/function_table.h"

namespace moka::jvmti {
namespace {

Outcome<> allocate(Environment& /*env*/, jlong bytes, unsigned char*& memory) {
  if (bytes < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  memory = bytes > 0 ? static_cast<unsigned char*>(std::malloc(bytes)) : nullptr;
  return bytes > 0 && memory == nullptr ? JVMTI_ERROR_OUT_OF_MEMORY : Outcome<>();
}

Outcome<> deallocate(Environment& /*env*/, unsigned char* memory) {
  std::free(memory);
  return {};
}

Outcome<> getPropertyNames(Environment& /*env*/, jint& count, char**& list) {
  AgentMemory memory;
  std::vector<char*> names;
  for (const auto& property : library::settings().properties) names.push_back(memory.copy(property.first));
  count = static_cast<jint>(names.size());
  list = memory.copy<char*>(names);
  return memory.handOver();
}

Outcome<> getProperty(Environment& /*env*/, std::string_view name, char*& value) {
  auto found = library::settings().properties.find(std::string(name));
  if (found == library::settings().properties.end()) return JVMTI_ERROR_NOT_AVAILABLE;
  return giveText(found->second, value);
}

// With no value, it only asks whether the property could be set.
Outcome<> setProperty(Environment& /*env*/, std::string_view name, const char* value) {
  auto found = library::settings().properties.find(std::string(name));
  if (found == library::settings().properties.end()) return JVMTI_ERROR_NOT_AVAILABLE;
  if (value != nullptr) found->second = value;
  return {};
}

jlong nanosOf(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return time.tv_sec * 1'000'000'000 + time.tv_nsec;
}

template <clockid_t kClock>
Outcome<> getTime(Environment& /*env*/, jlong& nanos) {
  nanos = nanosOf(kClock);
  return {};
}

// Only the system measures this, and it knows no virtual threads.
Outcome<> getOwnCpuTime(Environment& env, jlong& nanos) {
  Thread* self = Thread::current();
  if (self != nullptr && self->stack.virtualThreadEntry() != nullptr) return kErrorUnsupportedOperation;
  return getTime<CLOCK_THREAD_CPUTIME_ID>(env, nanos);
}

template <jvmtiTimerKind kKind>
Outcome<> getTimerInfo(Environment& /*env*/, jvmtiTimerInfo& info) {
  info = {.max_value = -1,
          .may_skip_forward = false,
          .may_skip_backward = false,
          .kind = kKind,
          .reserved1 = 0,
          .reserved2 = 0};
  return {};
}

Outcome<> getProcessorCount(Environment& /*env*/, jint& count) {
  count = machine::processorCount();
  return {};
}

Outcome<> getLocationFormat(Environment& /*env*/, jvmtiJlocationFormat& format) {
  format = JVMTI_JLOCATION_JVMBCI;
  return {};
}

// Moka has no verbose output about JNI, and none of the kind "other", which an agent may switch to no effect.
Outcome<> setVerbose(Environment& /*env*/, jvmtiVerboseFlag flag, jboolean isOn) {
  switch (flag) {
    case JVMTI_VERBOSE_OTHER: return {};
    case JVMTI_VERBOSE_JNI: return isOn != JNI_FALSE ? JVMTI_ERROR_NOT_AVAILABLE : Outcome<>();
    case JVMTI_VERBOSE_GC: log::setEnabled(log::Tag::Gc, isOn != JNI_FALSE); return {};
    case JVMTI_VERBOSE_CLASS:
      log::setEnabled(log::Tag::ClassLoad, isOn != JNI_FALSE);
      log::setEnabled(log::Tag::ClassUnload, isOn != JNI_FALSE);
      return {};
  }
  return JVMTI_ERROR_ILLEGAL_ARGUMENT;
}

// Moka has no extension functions and no extension events.
template <typename Info>
Outcome<> getExtensions(Environment& /*env*/, jint& count, Info*& list) {
  return giveList({}, count, list);
}

Outcome<> setExtensionCallback(Environment& /*env*/, jint /*index*/, jvmtiExtensionEvent /*callback*/) {
  return JVMTI_ERROR_ILLEGAL_ARGUMENT;
}

// The agent's table is that of the running JDK, which may be longer than the type that we are built with.
Outcome<> getJniFunctions(Environment& /*env*/, jniNativeInterface*& copy) {
  return giveItems<void*>(jni::functionsOfThisJdk(), reinterpret_cast<void**&>(copy));
}

Outcome<> setJniFunctions(Environment& /*env*/, const jniNativeInterface& replacement) {
  std::span<void*> entries = jni::functionsOfThisJdk();
  std::copy_n(reinterpret_cast<void* const*>(&replacement), entries.size(), entries.begin());
  return {};
}

Outcome<> getErrorName(Environment& /*env*/, jvmtiError error, char*& name) {
#define X(suffix) \
  std::pair { JVMTI_ERROR_##suffix, "JVMTI_ERROR_" #suffix }
  if (error == kErrorUnsupportedOperation && jdk.hasVirtualThreads)
    return giveText("JVMTI_ERROR_UNSUPPORTED_OPERATION", name);
  // clang-format off
  for (auto [known, text] : {
      X(NONE), X(INVALID_THREAD), X(INVALID_THREAD_GROUP), X(INVALID_PRIORITY), X(THREAD_NOT_SUSPENDED),
      X(THREAD_SUSPENDED), X(THREAD_NOT_ALIVE), X(INVALID_OBJECT), X(INVALID_CLASS), X(CLASS_NOT_PREPARED),
      X(INVALID_METHODID), X(INVALID_LOCATION), X(INVALID_FIELDID), X(INVALID_MODULE), X(NO_MORE_FRAMES),
      X(OPAQUE_FRAME), X(TYPE_MISMATCH), X(INVALID_SLOT), X(DUPLICATE), X(NOT_FOUND), X(INVALID_MONITOR),
      X(NOT_MONITOR_OWNER), X(INTERRUPT), X(INVALID_CLASS_FORMAT), X(CIRCULAR_CLASS_DEFINITION), X(FAILS_VERIFICATION),
      X(UNSUPPORTED_REDEFINITION_METHOD_ADDED), X(UNSUPPORTED_REDEFINITION_SCHEMA_CHANGED), X(INVALID_TYPESTATE),
      X(UNSUPPORTED_REDEFINITION_HIERARCHY_CHANGED), X(UNSUPPORTED_REDEFINITION_METHOD_DELETED), X(UNSUPPORTED_VERSION),
      X(NAMES_DONT_MATCH), X(UNSUPPORTED_REDEFINITION_CLASS_MODIFIERS_CHANGED),
      X(UNSUPPORTED_REDEFINITION_METHOD_MODIFIERS_CHANGED), X(UNSUPPORTED_REDEFINITION_CLASS_ATTRIBUTE_CHANGED),
      X(UNMODIFIABLE_CLASS), X(UNMODIFIABLE_MODULE), X(NOT_AVAILABLE), X(MUST_POSSESS_CAPABILITY), X(NULL_POINTER),
      X(ABSENT_INFORMATION), X(INVALID_EVENT_TYPE), X(ILLEGAL_ARGUMENT), X(NATIVE_METHOD), X(CLASS_LOADER_UNSUPPORTED),
      X(OUT_OF_MEMORY), X(ACCESS_DENIED), X(WRONG_PHASE), X(INTERNAL), X(UNATTACHED_THREAD), X(INVALID_ENVIRONMENT)}) {
    // clang-format on
#undef X
    if (known == error) return giveText(text, name);
  }
  return JVMTI_ERROR_ILLEGAL_ARGUMENT;
}

const Subscription kFunctions(tableIsBeingFilled, [](FunctionTable& table) {
  constexpr Capability kOwnCpuTime = Capability::GetCurrentThreadCpuTime;
  table.offer(kOwnCpuTime);
  fill<allocate, kAnyPhase>(table.Allocate);
  fill<deallocate, kAnyPhase>(table.Deallocate);
  fill<getPropertyNames, kOnLoadOrLive>(table.GetSystemProperties);
  fill<getProperty, kOnLoadOrLive>(table.GetSystemProperty);
  fill<setProperty, kOnLoad>(table.SetSystemProperty);
  fill<getTime<CLOCK_MONOTONIC>, kAnyPhase>(table.GetTime);
  fill<getTimerInfo<JVMTI_TIMER_ELAPSED>, kAnyPhase>(table.GetTimerInfo);
  fill<getOwnCpuTime, kStartOrLive, kOwnCpuTime>(table.GetCurrentThreadCpuTime);
  fill<getTimerInfo<JVMTI_TIMER_TOTAL_CPU>, kStartOrLive, kOwnCpuTime>(table.GetCurrentThreadCpuTimerInfo);
  fill<getTimerInfo<JVMTI_TIMER_TOTAL_CPU>, kLive, Capability::GetThreadCpuTime>(table.GetThreadCpuTimerInfo);
  fill<getProcessorCount, kAnyPhase>(table.GetAvailableProcessors);
  fill<setVerbose, kAnyPhase>(table.SetVerboseFlag);
  fill<getLocationFormat, kAnyPhase>(table.GetJLocationFormat);
  fill<getExtensions<jvmtiExtensionFunctionInfo>, kOnLoadOrLive>(table.GetExtensionFunctions);
  fill<getExtensions<jvmtiExtensionEventInfo>, kOnLoadOrLive>(table.GetExtensionEvents);
  fill<setExtensionCallback, kOnLoadOrLive>(table.SetExtensionEventCallback);
  fill<getJniFunctions, kStartOrLive>(table.GetJNIFunctionTable);
  fill<setJniFunctions, kStartOrLive>(table.SetJNIFunctionTable);
  fill<getErrorName, kAnyPhase>(table.GetErrorName);
});

}  // namespace
}  // namespace moka::jvmti
