// java.lang.System, with the clocks and arguments of jdk.internal.misc.VM.
#include <ctime>

#include "runtime/heap/array_copy.h"
#include "runtime/library/bindings.h"
#include "runtime/library/library.h"
#include "runtime/library/support.h"

namespace moka::library {
namespace {

constexpr int64_t kNanosPerSecond = 1'000'000'000;

timespec now(clockid_t clock) {
  timespec time;
  clock_gettime(clock, &time);
  return time;
}

int64_t nanosOf(timespec time) { return time.tv_sec * kNanosPerSecond + time.tv_nsec; }
int64_t nanoTime(Thread& /*self*/) { return nanosOf(now(CLOCK_MONOTONIC)); }
int64_t currentTimeMillis(Thread& /*self*/) { return nanosOf(now(CLOCK_REALTIME)) / 1'000'000; }

// Returns the nanoseconds from a given second of the epoch until now, or -1 if it is 2^32 seconds away or more.
int64_t nanosSince(int64_t second) {
  constexpr int64_t kRange = int64_t{1} << 32;
  timespec time = now(CLOCK_REALTIME);
  if (second <= time.tv_sec - kRange || second >= time.tv_sec + kRange) return -1;
  time.tv_sec -= second;
  return nanosOf(time);
}

const char* elementName(const Class* array) {
  return array->kind == ClassKind::PrimitiveArray ? javaName(array->elementType) : "object array";
}

Thrown raiseCopyMismatch(Thread& self, const Class* from, const Class* to) {
  if (!from->isArray() || !to->isArray()) {
    return raise(self, Error::ArrayStore, "arraycopy: {} type {} is not an array",
                 from->isArray() ? "destination" : "source", (from->isArray() ? to : from)->externalName());
  }
  return raise(self, Error::ArrayStore, "arraycopy: type mismatch: can not copy {}[] into {}[]", elementName(from),
               elementName(to));
}

Thrown raiseCopyOutOfBounds(Thread& self, Handle from, int32_t fromIndex, Handle to, int32_t toIndex, int32_t count) {
  auto outOfBounds = [&](const char* what, int64_t index, Handle array) {
    return raise(self, Error::ArrayIndexOutOfBounds, "arraycopy: {} index {} out of bounds for {}[{}]", what, index,
                 elementName(array->klass()), array->length());
  };
  if (fromIndex < 0) return outOfBounds("source", fromIndex, from);
  if (toIndex < 0) return outOfBounds("destination", toIndex, to);
  if (count < 0) return raise(self, Error::ArrayIndexOutOfBounds, "arraycopy: length {} is negative", count);
  if (count > from->length() - fromIndex) return outOfBounds("last source", int64_t{fromIndex} + count, from);
  return outOfBounds("last destination", int64_t{toIndex} + count, to);
}

// Copies references one by one, with a type check for each. If one fails, the elements before it stay copied.
Result<void> copyCheckingEach(Thread& self, Handle from, int32_t fromIndex, Handle to, int32_t toIndex, int32_t count) {
  Class* fromElement = from->klass()->element;
  Class* toElement = to->klass()->element;
  for (int32_t i = 0; i < count; i++) {
    if (self.pollIsArmed()) pollSafepoint(self);
    Object* value = heap::loadElement(from.get(), fromIndex + i);
    if (value != nullptr && !value->klass()->isSubtypeOf(toElement)) {
      if (!toElement->isSubtypeOf(fromElement)) {
        return raise(self, Error::ArrayStore, "arraycopy: type mismatch: can not copy {}[] into {}[]",
                     fromElement->externalName(), toElement->externalName());
      }
      return raise(self, Error::ArrayStore,
                   "arraycopy: element type mismatch: can not cast one of the elements of {}[] to the type of the "
                   "destination array, {}",
                   fromElement->externalName(), toElement->externalName());
    }
    heap::storeElement(to.get(), toIndex + i, value);
  }
  return {};
}

Result<void> arraycopy(Thread& self, Handle from, int32_t fromIndex, Handle to, int32_t toIndex, int32_t count) {
  if (!from || !to) return raise(self, Error::NullPointer);
  Class* fromClass = from->klass();
  Class* toClass = to->klass();
  bool holdsReferences = fromClass->kind == ClassKind::ReferenceArray && toClass->kind == ClassKind::ReferenceArray;
  if (!holdsReferences && (fromClass != toClass || !fromClass->isArray()))
    return raiseCopyMismatch(self, fromClass, toClass);
  if ((fromIndex | toIndex | count) < 0 || count > from->length() - fromIndex || count > to->length() - toIndex) {
    return raiseCopyOutOfBounds(self, from, fromIndex, to, toIndex, count);
  }
  if (count == 0) return {};
  if (fromClass != toClass && !fromClass->element->isSubtypeOf(toClass->element)) {
    return copyCheckingEach(self, from, fromIndex, to, toIndex, count);
  }
  copyArrayRange(self, from, fromIndex, to, toIndex, count);
  return {};
}

Result<void> exportedArraycopy(Thread& self, Unused /*systemClass*/, Handle from, int32_t fromIndex, Handle to,
                               int32_t toIndex, int32_t count) {
  return arraycopy(self, from, fromIndex, to, toIndex, count);
}

// Returns the system properties as one array, in which keys and values alternate.
Result<Handle> getProperties(Thread& self) {
  std::vector<std::string> flat;
  for (const auto& [key, value] : settings().properties) {
    flat.push_back(key);
    flat.push_back(value);
  }
  return newStringArray(self, flat);
}

Result<Handle> getVmArguments(Thread& self) { return newStringArray(self, settings().vmArguments); }
Result<Handle> getTemporaryDirectory(Thread& self) { return newString(self, "/tmp"); }

Result<Handle> initAgentProperties(Thread& self, Handle properties) {
  std::string arguments;
  for (const std::string& argument : settings().vmArguments) arguments += (arguments.empty() ? "" : " ") + argument;
  auto command = settings().properties.find("sun.java.command");
  std::pair<std::string_view, std::string> entries[] = {
      {"sun.java.command", command != settings().properties.end() ? command->second : ""},
      {"sun.jvm.flags", ""},
      {"sun.jvm.args", arguments}};
  for (const auto& [key, value] : entries) {
    Handle keyString = MOKA_TRY(newString(self, key));
    Handle valueString = MOKA_TRY(newString(self, value));
    MOKA_TRY(callVirtual(self, "put", "(Ljava/lang/Object;Ljava/lang/Object;)Ljava/lang/Object;",
                         {properties, keyString, valueString}));
  }
  return properties;
}

}  // namespace

void bindSystem() {
  bindNative<arraycopy>("java/lang/System", "arraycopy");
  bindNative<currentTimeMillis>("java/lang/System", "currentTimeMillis");
  bindNative<nanoTime>("java/lang/System", "nanoTime");
}

MOKA_EXPORT(JVM_ArrayCopy, exportedArraycopy);
MOKA_EXPORT(JVM_GetProperties, getProperties);
MOKA_EXPORT(JVM_GetTemporaryDirectory, getTemporaryDirectory);
MOKA_EXPORT(JVM_GetVmArguments, getVmArguments);
MOKA_EXPORT(JVM_InitAgentProperties, initAgentProperties);

// These ignore their JNIEnv, because libnet calls them without one.
MOKA_C_EXPORT jlong JVM_NanoTime(JNIEnv*, jclass) { return nanosOf(now(CLOCK_MONOTONIC)); }
MOKA_C_EXPORT jlong JVM_CurrentTimeMillis(JNIEnv*, jclass) { return nanosOf(now(CLOCK_REALTIME)) / 1'000'000; }
MOKA_C_EXPORT jlong JVM_GetNanoTimeAdjustment(JNIEnv*, jclass, jlong second) { return nanosSince(second); }

}  // namespace moka::library
