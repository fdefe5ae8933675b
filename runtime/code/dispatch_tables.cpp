#include "runtime/code/dispatch_tables.h"

#include <algorithm>

#include "runtime/code/interpreter_entries.h"
#include "runtime/object/class_group.h"

namespace moka {
namespace {

bool isPackagePrivate(const Method& method) { return (method.flags & (access::kPublic | access::kProtected)) == 0; }

// Makes a method with the signature of `original` that throws when it is called. It lives as long as `user`.
template <typename StandIn>
StandIn* makeStandIn(Class* user, const Method& original, MethodKind kind) {
  auto* method = user->group->arena.make<StandIn>();
  method->kind = kind;
  method->holder = original.holder;
  method->version = original.version;
  method->tableIndex = original.tableIndex;
  method->flags = access::kPublic | access::kAbstract;
  method->maxLocals = method->argumentSlots = original.argumentSlots;
  method->returnType = original.returnType;
  method->signatureHash = original.signatureHash;
  method->name = original.name;
  method->descriptor = original.descriptor;
  interpreter.resetEntries(*method);
  return method;
}

// A method overrides an entry if it can override any method that an ancestor had there (JVMS 5.4.5).
bool overridesEntry(const Method& method, uint32_t index) {
  for (Class* ancestor = method.holder->super; ancestor != nullptr && index < ancestor->vtableLength;
       ancestor = ancestor->super) {
    if (canOverride(method, *ancestor->vtable()[index])) return true;
  }
  return false;
}

void fillVtable(Class* klass) {
  uint32_t length = klass->super != nullptr ? klass->super->vtableLength : 0;
  for (uint32_t index = 0; index < length; index++) {
    Method* inherited = klass->super->vtable()[index];
    Method* own = klass->findMethod(inherited->signature());
    bool overrides = own != nullptr && overridesEntry(*own, index);
    klass->vtable()[index] = overrides ? own : inherited;
    // The method takes the inherited entry as its own only if whatever overrides it also overrides the inherited
    // method. A package-private method that overrides a more visible one needs a new entry.
    if (overrides && (!isPackagePrivate(*own) || isPackagePrivate(*inherited))) own->tableIndex = index;
  }
  for (Method& method : klass->methods) {
    if (method.tableIndex != Method::kNoTableIndex || method.cannotBeOverridden()) continue;
    method.tableIndex = static_cast<int32_t>(length);
    klass->vtable()[length++] = &method;
  }
  klass->vtableLength = length;
}

// Returns the maximally specific methods of the superinterfaces that have a body. If none has, returns one that is
// abstract, if there is any.
std::vector<Method*> candidatesInInterfaces(Class* klass, const Signature& signature) {
  std::vector<Method*> candidates;
  for (Class* interface : klass->hashedSupertypes) {
    Method* method = interface->isInterface() ? interface->findMethod(signature) : nullptr;
    if (method == nullptr || !isVirtual(*method)) continue;
    // An interface comes after all that it extends.
    std::erase_if(candidates, [&](Method* other) { return interface->isSubtypeOf(other->holder); });
    candidates.push_back(method);
  }
  if (candidates.empty()) return {};
  Method* any = candidates.front();
  std::erase_if(candidates, [](Method* method) { return method->isAbstract(); });
  if (candidates.empty()) candidates.push_back(any);
  return candidates;
}

// Selects the method that the class inherits from its interfaces, of which there must be at least one. If several
// default methods conflict, returns a stand-in that throws, which lives as long as `user`.
Method* selectInInterfaces(Class* user, Class* klass, const Signature& signature) {
  std::vector<Method*> candidates = candidatesInInterfaces(klass, signature);
  if (candidates.size() == 1) return candidates.front();
  return makeStandIn<Method>(user, *candidates.front(), MethodKind::ConflictingDefaults);
}

Method* selectForInterface(Class* klass, Method& declared) {
  for (Class* holder = klass; holder != nullptr; holder = holder->super) {
    Method* method = holder->findMethod(declared.signature());
    if (method == nullptr || !isVirtual(*method)) continue;
    if (method->isPublic()) return method;
    auto* standIn = makeStandIn<NotPublicStandIn>(klass, *method, MethodKind::NotPublic);
    standIn->original = method;
    return standIn;
  }
  return selectInInterfaces(klass, klass, declared.signature());
}

void fillInterfaceTables(Class* klass) {
  for (Class* interface : klass->hashedSupertypes) {
    if (!interface->isInterface() || interface->vtableLength == 0) continue;
    std::span<Low<Method>> table = klass->group->arena.array<Low<Method>>(interface->vtableLength);
    for (Method& declared : interface->methods) {
      if (isVirtual(declared)) table[declared.tableIndex] = selectForInterface(klass, declared);
    }
    const_cast<Supertype&>(klass->supertypeEntry(interface)).methods = table.data();
  }
}

}  // namespace

bool canOverride(const Method& method, const Method& inherited) {
  return isVirtual(method) && (!isPackagePrivate(inherited) || method.holder->package == inherited.holder->package);
}

Method* findInInterfaces(Class* klass, const Signature& signature) {
  std::vector<Method*> candidates = candidatesInInterfaces(klass, signature);
  return candidates.empty() ? nullptr : candidates.front();
}

size_t boundOnDispatchTables(const Class* klass) {
  size_t entries = 0;
  for (Class* type : klass->hashedSupertypes) entries += type->isInterface() ? type->vtableLength : 0;
  return klass->isAbstract() ? 0 : entries * (sizeof(Low<Method>) + sizeof(NotPublicStandIn));
}

void fillDispatchTables(Class* klass) {
  if (klass->isInterface()) {
    int32_t count = 0;
    for (Method& method : klass->methods) {
      if (isVirtual(method)) method.tableIndex = count++;
    }
    klass->vtableLength = count;
    return;
  }
  fillVtable(klass);
  if (!klass->isAbstract()) fillInterfaceTables(klass);
}

Method* selectMethod(Class* receiver, Method* method) {
  if (!method->holder->isInterface()) {
    return method->tableIndex == Method::kNoTableIndex ? method : receiver->vtable()[method->tableIndex].get();
  }
  const Supertype& entry = receiver->supertypeEntry(method->holder);
  if (entry.klass != method->holder) return nullptr;
  return method->tableIndex == Method::kNoTableIndex ? method : entry.methods[method->tableIndex].get();
}

Method* selectVirtual(Class* receiver, Method* method) {
  Method* target = selectMethod(receiver, method);
  bool isStandIn = target != nullptr && target->kind == MethodKind::NotPublic;
  return isStandIn ? static_cast<NotPublicStandIn*>(target)->original.get() : target;
}

Method* selectSpecial(Class* from, Class* klass, Method* method) {
  if (method->isConstructor() || klass->isInterface() || klass == from || !from->isSubtypeOf(klass) ||
      from->isMagicAccessor) {
    bool isInheritedDefault = method->holder != klass && method->holder->isInterface();
    return isInheritedDefault ? selectInInterfaces(from, klass, method->signature()) : method;
  }
  for (Class* holder = from->super; holder != nullptr; holder = holder->super) {
    Method* found = holder->findMethod(method->signature());
    if (found != nullptr && !found->isStatic()) return found;
  }
  return selectInInterfaces(from, from->super, method->signature());
}

}  // namespace moka
