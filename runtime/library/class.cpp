// java.lang.Class. Its fields, methods and constructors are in members.cpp.
#include <optional>

#include "runtime/bytecode/constant_pool.h"
#include "runtime/classfile/inner_classes.h"
#include "runtime/library/annotations.h"
#include "runtime/library/bindings.h"
#include "runtime/library/members.h"
#include "runtime/library/support.h"
#include "runtime/link/access.h"
#include "runtime/link/finalizable.h"
#include "runtime/link/resolution.h"

namespace moka::library {
namespace {

Result<bool> refersTo(Thread& self, Class* source, uint16_t index, Class* klass) {
  return namesClass(source, index, klass) && MOKA_TRY(resolveClass(self, *source->original, index)) == klass;
}

// Throws IncompatibleClassChangeError unless the InnerClasses attribute of `outer` lists `inner`, as a member or as a
// local class according to `isMember`. A class of the same name in another loader does not count.
Result<void> requireAgreement(Thread& self, Class* outer, Class* inner, bool isMember) {
  for (const InnerClass& row : innerClassRows(outer, inner->pool->text(inner->pool->thisIndex))) {
    bool isSameNesting = isMember ? MOKA_TRY(refersTo(self, outer, row.outer, outer)) : row.outer == 0;
    if (isSameNesting && MOKA_TRY(refersTo(self, outer, row.inner, inner))) return {};
  }
  return raise(self, Error::IncompatibleClassChange, "{} and {} disagree on InnerClasses attribute",
               outer->externalName(), inner->externalName());
}

int32_t getModifiers(Thread& /*self*/, Handle mirror) { return classOf(mirror)->modifiers; }
bool isInterface(Thread& /*self*/, Handle mirror) { return classOf(mirror)->isInterface(); }
bool isArray(Thread& /*self*/, Handle mirror) { return classOf(mirror)->isArray(); }
bool isPrimitive(Thread& /*self*/, Handle mirror) { return classOf(mirror)->isPrimitive(); }
bool isHidden(Thread& /*self*/, Handle mirror) { return classOf(mirror)->isHidden; }
int32_t getClassFileVersion(Thread& /*self*/, Class* klass) {
  if (klass->current == nullptr) return jdk.newestClassFileVersion();
  return klass->current->minorVersion << 16 | klass->majorVersion;
}

bool isRecord(Thread& /*self*/, Class* klass) { return klass->isRecord; }

bool isInstance(Thread& /*self*/, Handle mirror, Handle object) {
  return object && isAssignable(object->klass(), classOf(mirror));
}

Result<bool> isAssignableFrom(Thread& self, Handle mirror, Handle other) {
  if (!other) return raise(self, Error::NullPointer);
  return isAssignable(classOf(other), classOf(mirror));
}

Handle getSuperclass(Thread& /*self*/, Handle mirror) {
  Class* super = classOf(mirror)->reflectedSuper();
  return super != nullptr ? super->mirror() : Handle();
}

Result<Handle> initClassName(Thread& self, Class* klass) {
  Handle name = MOKA_TRY(internString(self, klass->externalName()));
  heap::store(klass->mirror().get(), offsets.Class_name, name.get());
  return name;
}

Result<Handle> getInterfaces(Thread& self, Class* klass) {
  return newClassArray(self, std::vector(klass->interfaces.begin(), klass->interfaces.end()));
}

Result<Handle> getSigners(Thread& self, Handle mirror) {
  Handle signers = self.handle(heap::load(mirror.get(), offsets.Class_signers));
  return signers ? cloneObject(self, signers) : signers;
}

void setSigners(Thread& /*self*/, Handle mirror, Handle signers) {
  if (classOf(mirror)->pool != nullptr) heap::store(mirror.get(), offsets.Class_signers, signers.get());
}

Object* getProtectionDomain(Thread& /*self*/, Class* klass) {
  return heap::load(klass->mirror().get(), offsets.Class_protectionDomain);
}

Result<Class*> getDeclaringClass(Thread& self, Class* klass) {
  if (Class* known = klass->declaringClass) return known;
  std::optional<InnerClass> row = innerClassRow(klass, klass);
  if (!row) return nullptr;
  bool isMember = row->outer != 0;
  int outerIndex = isMember ? row->outer : ByteReader(klass->attribute("EnclosingMethod")).u2();
  if (outerIndex == 0) return nullptr;
  Class* outer = MOKA_TRY(resolveClass(self, *klass->original, outerIndex));
  MOKA_TRY(requireAgreement(self, outer, klass, isMember));
  if (isMember) klass->declaringClass = outer;
  return isMember ? outer : nullptr;
}

Result<Handle> getDeclaredClasses(Thread& self, Class* klass) {
  std::vector<Class*> members;
  for (const InnerClass& row : innerClassRows(klass)) {
    if (row.inner == 0 || !namesClass(klass, row.outer, klass)) continue;
    members.push_back(MOKA_TRY(resolveClass(self, *klass->original, row.inner)));
  }
  return newClassArray(self, members);
}

Result<Handle> getSimpleBinaryName(Thread& self, Class* klass) {
  std::optional<InnerClass> row = innerClassRow(klass, klass);
  return row && row->simpleName != 0 ? internString(self, klass->pool->utf8(row->simpleName)) : Handle();
}

// Returns {class, method name, method descriptor} for a local or anonymous class. The last two are null if it is not
// inside a method.
Result<Handle> getEnclosingMethodInfo(Thread& self, Class* klass) {
  ByteReader reader(klass->attribute("EnclosingMethod"));
  int classIndex = reader.u2();
  int method = reader.u2();
  if (classIndex == 0) return Handle();
  std::vector<Handle> info = {MOKA_TRY(resolveClass(self, *klass->original, classIndex))->mirror(), {}, {}};
  if (method != 0) {
    info[1] = MOKA_TRY(internString(self, klass->pool->utf8(klass->pool->first(method))));
    info[2] = MOKA_TRY(internString(self, klass->pool->utf8(klass->pool->second(method))));
  }
  return newArrayFrom(self, classes.Object, info);
}

Result<Handle> getSignature(Thread& self, Class* klass) {
  return klass->current != nullptr ? attributeText(self, *klass->current, klass->current->attribute("Signature"))
                                   : Handle();
}

Result<Handle> getAnnotations(Thread& self, Class* klass) {
  return klass->current != nullptr
             ? annotationBytes(self, *klass->current, klass->current->attributes, "RuntimeVisibleAnnotations")
             : Handle();
}

Result<Handle> getTypeAnnotations(Thread& self, Class* klass) {
  return klass->current != nullptr
             ? annotationBytes(self, *klass->current, klass->current->attributes, "RuntimeVisibleTypeAnnotations")
             : Handle();
}

Result<Handle> getConstantPool(Thread& self, Class* klass) {
  if (klass->pool == nullptr) return Handle();
  Handle pool = MOKA_TRY(newBootInstance(self, "jdk/internal/reflect/ConstantPool"));
  setField(pool, "constantPoolOop", klass->mirror());
  return pool;
}

// Resolves the classes that an attribute lists, and leaves out those that cannot be loaded.
Result<std::vector<Class*>> loadableClasses(Thread& self, Class* klass, Bytes attribute) {
  std::vector<Class*> loaded;
  ByteReader reader(attribute);
  for (int count = reader.u2(); count > 0; count--) {
    if (Result<Class*> listed = resolveClass(self, *klass->original, reader.u2())) {
      if (!listed.value()->isArray()) loaded.push_back(listed.value());
    } else if (pendingExceptionIs(self, Error::OutOfMemory) || pendingExceptionIs(self, Error::StackOverflow)) {
      return Thrown{};
    } else {
      self.pendingException = nullptr;
    }
  }
  return loaded;
}

Result<Handle> getNestMembers(Thread& self, Class* klass) {
  Class* host = MOKA_TRY(nestHostOf(self, klass));
  std::vector<Class*> members = {host};
  std::vector<Class*> listed = MOKA_TRY(loadableClasses(self, host, host->attribute("NestMembers")));
  for (Class* member : listed) {
    if (MOKA_TRY(nestHostOf(self, member)) == host) members.push_back(member);
  }
  return newClassArray(self, members);
}

Result<Handle> getPermittedSubclasses(Thread& self, Class* klass) {
  Bytes attribute = klass->attribute("PermittedSubclasses");
  if (attribute.data() == nullptr) return Handle();
  return newClassArray(self, MOKA_TRY(loadableClasses(self, klass, attribute)));
}

Result<Class*> findPrimitiveClass(Thread& self, std::string_view name) {
  for (Class* primitive : classes.primitives) {
    if (primitive != nullptr && primitive->name == name) return primitive;
  }
  return raiseMessage(self, Error::ClassNotFound, name);
}

}  // namespace

void bindClass() {
  constexpr std::string_view kClass = "java/lang/Class";
  bindNative<getModifiers>(kClass, "getModifiers");
  bindNative<getSuperclass>(kClass, "getSuperclass");
  bindNative<isArray>(kClass, "isArray");
  bindNative<isAssignableFrom>(kClass, "isAssignableFrom");
  bindNative<isHidden>(kClass, "isHidden");
  bindNative<isInstance>(kClass, "isInstance");
  bindNative<isInterface>(kClass, "isInterface");
  bindNative<isPrimitive>(kClass, "isPrimitive");
}

MOKA_EXPORT(JVM_FindPrimitiveClass, findPrimitiveClass);
MOKA_EXPORT(JVM_GetClassAnnotations, getAnnotations);
MOKA_EXPORT(JVM_GetClassConstantPool, getConstantPool);
MOKA_EXPORT(JVM_GetClassFileVersion, getClassFileVersion);
MOKA_EXPORT(JVM_GetClassInterfaces, getInterfaces);
MOKA_EXPORT(JVM_GetClassModifiers, getModifiers);
MOKA_EXPORT(JVM_GetClassSignature, getSignature);
MOKA_EXPORT(JVM_GetClassSigners, getSigners);
MOKA_EXPORT(JVM_GetClassTypeAnnotations, getTypeAnnotations);
MOKA_EXPORT(JVM_GetDeclaredClasses, getDeclaredClasses);
MOKA_EXPORT(JVM_GetDeclaringClass, getDeclaringClass);
MOKA_EXPORT(JVM_GetEnclosingMethodInfo, getEnclosingMethodInfo);
MOKA_EXPORT(JVM_GetNestHost, nestHostOf);
MOKA_EXPORT(JVM_GetNestMembers, getNestMembers);
MOKA_EXPORT(JVM_GetPermittedSubclasses, getPermittedSubclasses);
MOKA_EXPORT(JVM_GetProtectionDomain, getProtectionDomain);
MOKA_EXPORT(JVM_GetSimpleBinaryName, getSimpleBinaryName);
MOKA_EXPORT(JVM_InitClassName, initClassName);
MOKA_EXPORT(JVM_IsArrayClass, isArray);
MOKA_EXPORT(JVM_IsHiddenClass, isHidden);
MOKA_EXPORT(JVM_IsInterface, isInterface);
MOKA_EXPORT(JVM_IsPrimitiveClass, isPrimitive);
MOKA_EXPORT(JVM_IsRecord, isRecord);
MOKA_EXPORT(JVM_SetClassSigners, setSigners);

}  // namespace moka::library
