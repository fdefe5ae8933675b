#include "runtime/link/method_succession.h"

#include "runtime/code/interpreter_entries.h"
#include "runtime/link/version_comparison.h"
#include "runtime/object/class_group.h"

namespace moka {
namespace {

// Makes the body that a deleted method has in this version.
Method& makeDeletedBody(ClassVersion& version, const Method& identity) {
  Method& body = *version.group->arena.make<Method>();
  body.kind = MethodKind::Deleted;
  body.holder = identity.holder;
  body.version = &version;
  body.flags = identity.flags & ~access::kNative;
  body.maxLocals = body.argumentSlots = identity.argumentSlots;
  body.returnType = identity.returnType;
  body.signatureHash = identity.signatureHash;
  body.name = identity.name;
  body.descriptor = identity.descriptor;
  interpreter.resetEntries(body);
  return body;
}

void replaceBody(Method& identity, Method& body) {
  Method& previous = identity.current();
  body.firstBody = &identity;
  body.tableIndex = identity.tableIndex;
  body.generation = previous.generation + (areEquivalent(previous, body) ? 0 : 1);
  if (previous.isNative() && body.isNative()) body.jniFunction = previous.jniFunction.load();
  identity.replacement = &body;
}

}  // namespace

// A method that was deleted earlier comes back to life if the version has it again, so that its old callers work too.
// With other modifiers it is a new method, since those callers were linked for the old ones.
void succeedMethods(const WorldStopped& /*world*/, ClassVersion& version) {
  Class& klass = *version.holder;
  for (Method* identity : methodIdentitiesOf(klass)) {
    Method* body = version.findBody(identity->signature());
    bool survives = body != nullptr && haveSameModifiers(*identity, *body);
    replaceBody(*identity, survives ? *body : makeDeletedBody(version, *identity));
  }
  std::vector<Method*> added(klass.current->addedMethods.begin(), klass.current->addedMethods.end());
  for (Method& body : version.methods) {
    if (body.firstBody == nullptr) added.push_back(&body);
  }
  version.addedMethods = version.group->arena.copy(added);
}

size_t boundOnSuccession(const ClassVersion& version) {
  const Class& klass = *version.holder;
  size_t identities = klass.methods.size() + klass.current->addedMethods.size();
  return identities * sizeof(Method) + (identities + version.methods.size()) * sizeof(Method*);
}

}  // namespace moka
