#include "runtime/link/resolution.h"

#include <algorithm>
#include <unordered_set>
#include <vector>

#include "runtime/base/jdk.h"
#include "runtime/bytecode/constant_pool.h"
#include "runtime/bytecode/descriptor.h"
#include "runtime/code/dispatch_tables.h"
#include "runtime/link/access.h"
#include "runtime/link/errors.h"
#include "runtime/link/failures.h"
#include "runtime/link/initialization.h"
#include "runtime/link/loader.h"
#include "runtime/link/loader_constraints.h"
#include "runtime/link/metaspace.h"
#include "runtime/link/method_handles.h"
#include "runtime/link/package_access.h"
#include "runtime/object/well_known.h"

namespace moka {
namespace {

Result<Class*> requireAccess(Thread& self, Class* from, Class* klass) {
  MOKA_TRY(checkPackageAccess(self, *from->loader, from, klass));
  MOKA_TRY(checkClassAccess(self, from, klass));
  return klass;
}

// The releases in which a NoSuchFieldError gives the field's class and type, and not only its name.
constexpr Releases kDescribeMissingFields = since(21);

Thrown raiseNoSuchField(Thread& self, Class* klass, std::string_view name, std::string_view descriptor) {
  if (!kDescribeMissingFields.includeThisOne()) return raiseMessage(self, Error::NoSuchField, name);
  return raise(self, Error::NoSuchField, "Class {} does not have member field '{} {}'", klass->externalName(),
               externalTypeName(descriptor), name);
}

}  // namespace

Result<Class*> resolveClass(Thread& self, ClassVersion& from, int index) {
  ConstantPool& pool = *from.pool;
  if (auto* known = pool.resolved<Class>(index)) return known;
  auto isResolved = [&] { return pool.resolved<Class>(index) != nullptr; };
  auto resolve = [&]() -> Result<Class*> {
    return requireAccess(self, from.holder, MOKA_TRY(loadClass(self, *from.holder->loader, pool.text(index))));
  };
  auto publish = [&](Class* klass) { pool.results[index] = klass; };
  MOKA_TRY(resolveOnce(self, from, &pool.results[index], isResolved, resolve, publish));
  return pool.resolved<Class>(index);
}

Result<Class*> resolveType(Thread& self, Class* from, std::string_view descriptor) {
  return requireAccess(self, from, MOKA_TRY(loadType(self, *from->loader, descriptor)));
}

// Searches depth first, and a class's interfaces before its superclass. Each interface is searched only once, because
// exponentially many paths may lead to it.
Field* lookupField(Class* klass, std::string_view name, std::string_view descriptor) {
  std::vector<Class*> pending;
  std::unordered_set<Class*> searched;
  for (; klass != nullptr; klass = klass->super) {
    if (Field* field = klass->findField(name, descriptor)) return field;
    pending.assign(klass->interfaces.rbegin(), klass->interfaces.rend());
    while (!pending.empty()) {
      Class* interface = pending.back();
      pending.pop_back();
      if (!searched.insert(interface).second) continue;
      if (Field* field = interface->findField(name, descriptor)) return field;
      pending.insert(pending.end(), interface->interfaces.rbegin(), interface->interfaces.rend());
    }
  }
  return nullptr;
}

Method* lookupMethod(Class* klass, std::string_view name, std::string_view descriptor) {
  Signature signature{name, descriptor, signatureHashOf(name, descriptor)};
  if (Method* own = klass->findMethod(signature); own != nullptr || name.starts_with('<')) return own;
  for (Class* holder = klass->super; holder != nullptr; holder = holder->super) {
    Method* method = holder->findMethod(signature);
    if (method != nullptr && (!klass->isInterface() || (method->isPublic() && !method->isStatic()))) return method;
  }
  return findInInterfaces(klass, signature);
}

Result<Field*> resolveField(Thread& self, Class* from, Class* klass, std::string_view name,
                            std::string_view descriptor) {
  Field* field = lookupField(klass, name, descriptor);
  if (field == nullptr) return raiseNoSuchField(self, klass, name, descriptor);
  if (from != nullptr) MOKA_TRY(checkFieldAccess(self, from, klass, *field));
  if (from != nullptr) MOKA_TRY(constrainAccess(self, from, *field));
  return field;
}

Result<Method*> resolveMethod(Thread& self, Class* from, Class* klass, std::string_view name,
                              std::string_view descriptor) {
  MOKA_TRY(ensureLinked(self, klass));
  MOKA_TRY(metaspace::checkRoomToRun(self));
  Method* method = findSignaturePolymorphic(klass, name);
  if (method == nullptr) method = lookupMethod(klass, name, descriptor);
  if (method == nullptr) {
    return raise(self, Error::NoSuchMethod, "'{}'", externalMethodName(klass->externalName(), name, descriptor));
  }
  if (from != nullptr) MOKA_TRY(checkMethodAccess(self, from, klass, *method));
  if (from != nullptr) MOKA_TRY(constrainCall(self, from, *method));
  Method* primitive = method->has(Trait::SignaturePolymorphic) ? invokePrimitive(name, descriptor) : nullptr;
  return primitive != nullptr ? primitive : method;
}

Result<Method*> resolveSpecial(Thread& self, Class* from, Class* klass, Method* method) {
  if (klass->isInterface() && klass != from && !from->isMagicAccessor &&
      std::ranges::count(from->interfaces, klass) == 0) {
    return raise(self, Error::IncompatibleClassChange,
                 "Interface method reference: '{}', is in an indirect superinterface of {}", method->externalName(),
                 from->externalName());
  }
  MOKA_TRY(metaspace::checkRoomToRun(self));
  Method* selected = selectSpecial(from, klass, method);
  if (selected != method) MOKA_TRY(constrainCall(self, from, *selected));
  return selected;
}

Result<Field*> resolveField(Thread& self, ClassVersion& from, int index) {
  ConstantPool& pool = *from.pool;
  if (auto* known = pool.resolved<Field>(index)) return known;
  Class* klass = MOKA_TRY(resolveClass(self, from, pool.classIndex(index)));
  Field* field = MOKA_TRY(resolveField(self, from.holder, klass, pool.memberName(index), pool.memberDescriptor(index)));
  pool.results[index] = field;
  return field;
}

Result<Method*> resolveMethod(Thread& self, ClassVersion& from, int index) {
  ConstantPool& pool = *from.pool;
  if (auto* known = pool.resolved<Method>(index)) return known;
  Class* klass = MOKA_TRY(resolveClass(self, from, pool.classIndex(index)));
  if (klass->isInterface() != (pool.tag(index) == PoolTag::InterfaceMethodRef)) {
    return raise(self, Error::IncompatibleClassChange, "Method '{}' must be {} constant",
                 externalMethodName(klass->externalName(), pool.memberName(index), pool.memberDescriptor(index)),
                 klass->isInterface() ? "InterfaceMethodref" : "Methodref");
  }
  Method* method =
      MOKA_TRY(resolveMethod(self, from.holder, klass, pool.memberName(index), pool.memberDescriptor(index)));
  pool.results[index] = method;
  return method;
}

}  // namespace moka
