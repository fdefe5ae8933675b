// Runs the JDK's libverify on class files that are older than stack maps, and answers what it asks about them.
// Members are named by their index in the class, and strings are copies that JVM_ReleaseUTF frees.
#include <dlfcn.h>

#include <algorithm>
#include <cstring>

#include "runtime/bytecode/constant_pool.h"
#include "runtime/library/bindings.h"
#include "runtime/library/library.h"
#include "runtime/library/members.h"
#include "runtime/library/support.h"
#include "runtime/link/verification.h"

namespace moka::library {
namespace {

const char* copyOf(std::string_view text) { return strndup(text.data(), text.size()); }

const char* className(Thread&, Class* klass) { return copyOf(nameForVerifiers(klass)); }
bool isSamePackage(Thread&, Class* first, Class* second) { return first->package == second->package; }
jint fieldCount(Thread&, Class* klass) {
  return static_cast<jint>(
      std::count_if(klass->fields.begin(), klass->fields.end(), [](const Field& field) { return !field.isInjected; }));
}
jint fieldModifiers(Thread&, Class* klass, jint index) { return klass->fields[index].flags & kFieldModifiers; }
jint methodCount(Thread&, Class* klass) { return static_cast<jint>(klass->methods.size()); }

jint poolSize(Thread&, Class* klass) { return klass->pool != nullptr ? klass->pool->size() : 0; }
const char* memberName(Thread&, Class* klass, jint index) { return copyOf(klass->pool->memberName(index)); }
const char* memberDescriptor(Thread&, Class* klass, jint index) { return copyOf(klass->pool->memberDescriptor(index)); }

const char* poolClassName(Thread& self, Class* klass, jint index) {
  return index == klass->pool->thisIndex ? className(self, klass) : copyOf(klass->pool->text(index));
}

const char* memberClassName(Thread& self, Class* klass, jint index) {
  return poolClassName(self, klass, klass->pool->classIndex(index));
}

void poolTags(Thread& self, Class* klass, uint8_t* tags) {
  for (int index = 0; index < poolSize(self, klass); index++)
    tags[index] = static_cast<uint8_t>(klass->pool->tag(index));
}

// Of the member that `holder` itself declares for this pool entry, or -1.
jint referencedFieldModifiers(Thread&, Class* klass, jint index, Class* holder) {
  Field* field = holder->findField(klass->pool->memberName(index), klass->pool->memberDescriptor(index));
  return field != nullptr ? field->flags & kFieldModifiers : -1;
}

jint referencedMethodModifiers(Thread&, Class* klass, jint index, Class* holder) {
  Method* method = holder->findMethod(klass->pool->memberName(index), klass->pool->memberDescriptor(index));
  return method != nullptr ? method->flags & kMethodModifiers : -1;
}

template <auto Property>
jint methodNumber(Thread&, Class* klass, jint index) {
  return klass->methods[index].*Property;
}

template <auto Property>
const char* methodText(Thread&, Class* klass, jint index) {
  return copyOf(klass->methods[index].*Property);
}

bool isConstructor(Thread&, Class* klass, jint index) { return klass->methods[index].isConstructor(); }

void methodCode(Thread&, Class* klass, jint index, uint8_t* code) {
  Bytes original = klass->methods[index].code();
  std::copy(original.begin(), original.end(), code);
}

jint thrownCount(Thread&, Class* klass, jint index) {
  return ByteReader(klass->methods[index].attribute("Exceptions")).u2();
}

void thrownIndices(Thread&, Class* klass, jint index, uint16_t* indices) {
  ByteReader reader(klass->methods[index].attribute("Exceptions"));
  for (int count = reader.u2(); count > 0; count--) *indices++ = reader.u2();
}

void handlerEntry(Thread&, Class* klass, jint index, jint entry, std::array<jint, 4>* row) {
  ExceptionHandler handler = klass->methods[index].handler(entry);
  *row = {handler.start, handler.end, handler.target, handler.classIndex};
}

Result<void> verifyByInference(Thread& self, Class* klass) {
  constexpr jboolean kAccepted = 1, kOutOfMemory = 2, kBadFormat = 3;
  using Verify = jboolean (*)(JNIEnv*, jclass, char* message, jint size, jint majorVersion);
  static const auto kVerify = []() -> Verify {
    void* library = dlopen((settings().javaHome + "/lib/libverify.so").c_str(), RTLD_NOW);
    return library != nullptr ? reinterpret_cast<Verify>(dlsym(library, "VerifyClassForMajorVersion")) : nullptr;
  }();
  if (kVerify == nullptr)
    return raise(self, Error::Verify, "Could not load libverify.so for {}", klass->externalName());

  HandleScope scope(self);
  self.jniLocalFrames.push_back(self.handles.top);
  auto* mirror = static_cast<jclass>(jni::newLocalReference(self, klass->mirror().get()));
  std::string message(klass->name.size() + 1024, '\0');
  jboolean outcome = [&] {
    SafeScope safe(self);
    return kVerify(jni::envOf(self), mirror, message.data(), static_cast<jint>(message.size()), klass->majorVersion);
  }();
  self.jniLocalFrames.pop_back();
  if (self.hasException()) return Thrown{};
  if (outcome == kAccepted) return {};
  message.resize(std::strlen(message.c_str()));
  if (outcome == kOutOfMemory) return raiseOutOfMemory(self, message);
  return raiseMessage(self, outcome == kBadFormat ? Error::ClassFormat : Error::Verify, message);
}

}  // namespace

void bindBytecodeVerifier() { verifyByInferenceHook = verifyByInference; }

MOKA_EXPORT(JVM_GetCPClassNameUTF, poolClassName);
MOKA_EXPORT(JVM_GetCPFieldClassNameUTF, memberClassName);
MOKA_EXPORT(JVM_GetCPFieldModifiers, referencedFieldModifiers);
MOKA_EXPORT(JVM_GetCPFieldSignatureUTF, memberDescriptor);
MOKA_EXPORT(JVM_GetCPMethodClassNameUTF, memberClassName);
MOKA_EXPORT(JVM_GetCPMethodModifiers, referencedMethodModifiers);
MOKA_EXPORT(JVM_GetCPMethodNameUTF, memberName);
MOKA_EXPORT(JVM_GetCPMethodSignatureUTF, memberDescriptor);
MOKA_EXPORT(JVM_GetClassCPEntriesCount, poolSize);
MOKA_EXPORT(JVM_GetClassCPTypes, poolTags);
MOKA_EXPORT(JVM_GetClassFieldsCount, fieldCount);
MOKA_EXPORT(JVM_GetClassMethodsCount, methodCount);
MOKA_EXPORT(JVM_GetClassNameUTF, className);
MOKA_EXPORT(JVM_GetFieldIxModifiers, fieldModifiers);
MOKA_EXPORT(JVM_GetMethodIxArgsSize, methodNumber<&Method::argumentSlots>);
MOKA_EXPORT(JVM_GetMethodIxByteCode, methodCode);
MOKA_EXPORT(JVM_GetMethodIxByteCodeLength, methodNumber<&Method::codeLength>);
MOKA_EXPORT(JVM_GetMethodIxExceptionIndexes, thrownIndices);
MOKA_EXPORT(JVM_GetMethodIxExceptionTableEntry, handlerEntry);
MOKA_EXPORT(JVM_GetMethodIxExceptionTableLength, methodNumber<&Method::handlerCount>);
MOKA_EXPORT(JVM_GetMethodIxExceptionsCount, thrownCount);
MOKA_EXPORT(JVM_GetMethodIxLocalsCount, methodNumber<&Method::maxLocals>);
MOKA_EXPORT(JVM_GetMethodIxMaxStack, methodNumber<&Method::maxStack>);
MOKA_EXPORT(JVM_GetMethodIxModifiers, methodNumber<&Method::flags>);
MOKA_EXPORT(JVM_GetMethodIxNameUTF, methodText<&Method::name>);
MOKA_EXPORT(JVM_GetMethodIxSignatureUTF, methodText<&Method::descriptor>);
MOKA_EXPORT(JVM_IsConstructorIx, isConstructor);
MOKA_EXPORT(JVM_IsSameClassPackage, isSamePackage);

// A class lists only the methods of its class file.
MOKA_C_EXPORT jboolean JVM_IsVMGeneratedMethodIx(JNIEnv*, jclass, jint) { return JNI_FALSE; }
MOKA_C_EXPORT void JVM_ReleaseUTF(char* text) { std::free(text); }

}  // namespace moka::library
