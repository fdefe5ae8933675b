#include "runtime/link/access.h"

#include "runtime/bytecode/constant_pool.h"
#include "runtime/classfile/class_lists.h"
#include "runtime/link/errors.h"
#include "runtime/link/modules.h"
#include "runtime/link/resolution.h"
#include "runtime/object/well_known.h"

namespace moka {
namespace {

Result<bool> canAccessMember(Thread& self, Class* from, Class* named, Class* holder, uint16_t flags) {
  if (from == holder || (flags & access::kPublic) != 0 || from->isMagicAccessor) return true;
  if ((flags & access::kPrivate) != 0) {
    if (from->package != holder->package) return false;
    Class* host = MOKA_TRY(nestHostOf(self, from));
    return host == MOKA_TRY(nestHostOf(self, holder));
  }
  if (from->package == holder->package) return true;
  return (flags & access::kProtected) != 0 && !from->isInterface() && from->isSubtypeOf(holder) &&
         ((flags & access::kStatic) != 0 || named->isSubtypeOf(from) || from->isSubtypeOf(named));
}

const char* accessWord(uint16_t flags) {
  return (flags & access::kPrivate) != 0 ? "private " : (flags & access::kProtected) != 0 ? "protected " : "";
}

std::string placeOf(const Class* klass) {
  const Module& module = *klass->package->module;
  return fmt::format("{}{} of loader {}", module.isNamed() ? "module " : "unnamed module", module.name,
                     klass->loader->nameAndId());
}

}  // namespace

Result<void> checkClassAccess(Thread& self, Class* from, Class* klass) {
  while (klass->isArray()) klass = klass->element;
  if (from->package == klass->package || from->isMagicAccessor || klass->isPrimitive()) return {};
  if (!klass->isPublic()) {
    return raise(self, Error::IllegalAccess, "failed to access class {} from class {} ({})", klass->externalName(),
                 from->externalName(), describeModules(klass, from));
  }
  if (from->package->module == klass->package->module) return {};
  Checked<> allowed = modules::checkAccess(from, klass);
  if (allowed) return {};
  return raiseMessage(self, Error::IllegalAccess, allowed.error().message);
}

Result<void> checkSupertypeAccess(Thread& self, Class* klass, Class* supertype) {
  if (klass->package == supertype->package || klass->isMagicAccessor) return {};
  const char* role = supertype->isInterface() ? "superinterface" : "superclass";
  if (!supertype->isPublic()) {
    return raise(self, Error::IllegalAccess, "class {} cannot access its {}{} {} ({})", klass->externalName(),
                 supertype->isAbstract() && !supertype->isInterface() ? "abstract " : "", role,
                 supertype->externalName(), describeModules(klass, supertype));
  }
  Checked<> allowed = modules::checkAccess(klass, supertype);
  if (allowed) return {};
  return raise(self, Error::IllegalAccess, "{} check failed: {}", supertype->isInterface() ? role : "superclass access",
               allowed.error().message);
}

bool isPermittedSubtype(const Class* klass, const Class* supertype) {
  if (supertype->attribute("PermittedSubclasses").data() == nullptr) return true;
  if (klass->package->module != supertype->package->module) return false;
  if (!klass->isPublic() && klass->package != supertype->package) return false;
  return !rowsNaming(supertype, ClassList::PermittedSubclasses, klass->name).empty();
}

Result<void> checkFieldAccess(Thread& self, Class* from, Class* named, const Field& field) {
  if (MOKA_TRY(canAccessMember(self, from, named, field.holder, field.flags))) return {};
  return raise(self, Error::IllegalAccess, "class {} tried to access {}field {}.{} ({})", from->externalName(),
               accessWord(field.flags), field.holder->externalName(), field.name, describeModules(from, field.holder));
}

Result<void> checkMethodAccess(Thread& self, Class* from, Class* named, const Method& method) {
  if (named->isArray() && method.name == "clone") return {};
  if (MOKA_TRY(canAccessMember(self, from, named, method.holder, method.flags))) return {};
  return raise(self, Error::IllegalAccess, "class {} tried to access {}method '{}' ({})", from->externalName(),
               accessWord(method.flags), method.externalName(), describeModules(from, method.holder));
}

std::string describeModule(const Class* klass) {
  return fmt::format("{} is in {}", klass->externalName(), placeOf(klass));
}

std::string describeModules(const Class* first, const Class* second) {
  if (first->package->module == second->package->module) {
    return fmt::format("{} and {} are in {}", first->externalName(), second->externalName(), placeOf(first));
  }
  return fmt::format("{}; {}", describeModule(first), describeModule(second));
}

Result<Class*> nestHostOf(Thread& self, Class* klass) {
  if (Class* known = klass->nestHost) return known;
  Class* host = klass;
  int index = ByteReader(klass->attribute("NestHost")).u2();
  if (index != 0 && klass->pool->tag(index) == PoolTag::Class) {
    Result<Class*> claimed = resolveClass(self, *klass->original, index);
    if (!claimed && (self.isQuiet || pendingExceptionIs(self, Error::VirtualMachine))) return Thrown{};
    self.pendingException = nullptr;
    if (claimed && claimed.value()->package == klass->package &&
        !rowsNaming(claimed.value(), ClassList::NestMembers, klass->name).empty()) {
      host = claimed.value();
    }
  }
  klass->nestHost = host;
  return host;
}

}  // namespace moka
