// Answers what the JDK's libverify asks about a class that it verifies: see runtime/link/old_verifier.h.
// Members are named by their index in the class, and strings are copies that JVM_ReleaseUTF frees.
#include <algorithm>
#include <cstring>

#include "runtime/bytecode/constant_pool.h"
#include "runtime/library/members.h"
#include "runtime/library/support.h"
#include "runtime/link/old_verifier.h"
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

jint poolSize(Thread&, Class* klass) { return klass->pool != nullptr ? versionForLibverify(klass).pool->size() : 0; }
const char* memberName(Thread&, Class* klass, jint index) {
  return copyOf(versionForLibverify(klass).pool->memberName(index));
}
const char* memberDescriptor(Thread&, Class* klass, jint index) {
  return copyOf(versionForLibverify(klass).pool->memberDescriptor(index));
}

const char* poolClassName(Thread& self, Class* klass, jint index) {
  return index == versionForLibverify(klass).pool->thisIndex ? className(self, klass)
                                                             : copyOf(versionForLibverify(klass).pool->text(index));
}

const char* memberClassName(Thread& self, Class* klass, jint index) {
  return poolClassName(self, klass, versionForLibverify(klass).pool->classIndex(index));
}

void poolTags(Thread& self, Class* klass, uint8_t* tags) {
  for (int index = 0; index < poolSize(self, klass); index++)
    tags[index] = static_cast<uint8_t>(versionForLibverify(klass).pool->tag(index));
}

// Returns the modifiers of the member that a pool entry of `klass` names, if `holder` itself declares it, or else -1.
jint referencedFieldModifiers(Thread&, Class* klass, jint index, Class* holder) {
  Field* field = holder->findField(versionForLibverify(klass).pool->memberName(index),
                                   versionForLibverify(klass).pool->memberDescriptor(index));
  return field != nullptr ? field->flags & kFieldModifiers : -1;
}

jint referencedMethodModifiers(Thread&, Class* klass, jint index, Class* holder) {
  Method* method = holder->findMethod(versionForLibverify(klass).pool->memberName(index),
                                      versionForLibverify(klass).pool->memberDescriptor(index));
  return method != nullptr ? method->flags & kMethodModifiers : -1;
}

template <auto Property>
jint methodNumber(Thread&, Class* klass, jint index) {
  return versionForLibverify(klass).methods[index].*Property;
}

template <auto Property>
const char* methodText(Thread&, Class* klass, jint index) {
  return copyOf(versionForLibverify(klass).methods[index].*Property);
}

bool isConstructor(Thread&, Class* klass, jint index) {
  return versionForLibverify(klass).methods[index].isConstructor();
}

void methodCode(Thread&, Class* klass, jint index, uint8_t* code) {
  Bytes original = versionForLibverify(klass).methods[index].code();
  std::copy(original.begin(), original.end(), code);
}

jint thrownCount(Thread&, Class* klass, jint index) {
  return ByteReader(versionForLibverify(klass).methods[index].attribute("Exceptions")).u2();
}

void thrownIndices(Thread&, Class* klass, jint index, uint16_t* indices) {
  ByteReader reader(versionForLibverify(klass).methods[index].attribute("Exceptions"));
  for (int count = reader.u2(); count > 0; count--) *indices++ = reader.u2();
}

void handlerEntry(Thread&, Class* klass, jint index, jint entry, std::array<jint, 4>* row) {
  ExceptionHandler handler = versionForLibverify(klass).methods[index].handler(entry);
  *row = {handler.start, handler.end, handler.target, handler.classIndex};
}

}  // namespace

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

// Always false, because Moka adds no methods of its own to a class.
MOKA_C_EXPORT jboolean JVM_IsVMGeneratedMethodIx(JNIEnv*, jclass, jint) { return JNI_FALSE; }
MOKA_C_EXPORT void JVM_ReleaseUTF(char* text) { std::free(text); }

}  // namespace moka::library
