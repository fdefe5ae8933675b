// The classes that exist before any Java code runs: the well-known ones, the primitive types and their arrays.
#include "runtime/link/boot_image.h"
#include "runtime/link/derivation.h"
#include "runtime/link/initialization.h"
#include "runtime/object/layout.h"
#include "runtime/object/well_known.h"

namespace moka {
namespace {

// Makes a class such as int.class, which has no class file.
Result<Class*> makePrimitiveClass(Thread& self, BasicType type) {
  Class* klass = allocateClass(Loader::boot(), Loader::boot(), javaName(type), nullptr, 0);
  klass->kind = ClassKind::Primitive;
  klass->elementType = type;
  klass->modifiers = klass->flags = access::kPublic | access::kFinal | access::kAbstract;
  klass->package = classes.Object->package;
  klass->state = ClassState::Initialized;
  layOutSupertypes(klass, Loader::boot().arena, {});
  MOKA_TRY(makeMirror(self, klass));
  announceClass(klass, {});
  return klass;
}

// Finds the offsets of the well-known fields of one class, or of all if it is null.
void findFields(Class* only) {
  auto find = [only](Class* holder, std::string_view name, Releases releases, int32_t& offset) {
    if (releases.includeThisOne() && (only == nullptr || only == holder)) offset = requiredOffset(holder, name);
  };
#define X(holder, field, releases) find(classes.holder, #field, releases, offsets.holder##_##field);
  MOKA_WELL_KNOWN_FIELDS(X)
#undef X
}

// Loads the classes of well_known.h, finds the offsets of their fields, and makes the primitive and array classes.
Result<void> loadWellKnown(Thread& self) {
  // No mirror can be made until java.lang.Class is loaded. As soon as it is, the classes loaded so far get theirs.
  auto load = [&](Class*& klass, std::string_view name) -> Result<void> {
    klass = MOKA_TRY(loadClass(self, Loader::boot(), name));
    if (&klass != &classes.Class) return {};
    mirrorClassOffset = requiredOffset(klass, "vmClass");
    findFields(klass);
    return makeEarlyMirrors(self);
  };
#define X(name, path, releases) \
  if ((releases).includeThisOne()) MOKA_TRY(load(classes.name, path));
  MOKA_WELL_KNOWN_CLASSES(X)
#undef X
  findFields(nullptr);
  Class* platformFields = classes.FieldHolder != nullptr ? classes.FieldHolder : classes.Thread;
#define X(field) offsets.PlatformThread_##field = requiredOffset(platformFields, #field);
  MOKA_PLATFORM_THREAD_FIELDS(X)
#undef X

  for (Class* klass : {classes.Object, classes.Cloneable, classes.Serializable, classes.String, classes.Class}) {
    MOKA_TRY(ensureLinked(self, klass));
  }
  for (int index = 0; index < kBasicTypeCount; index++) {
    auto type = static_cast<BasicType>(index);
    if (type == BasicType::Reference) continue;
    classes.primitives[index] = MOKA_TRY(makePrimitiveClass(self, type));
    if (type != BasicType::Void)
      classes.primitiveArrays[index] = MOKA_TRY(arrayClassOf(self, classes.primitives[index]));
  }
  classes.ObjectArray = MOKA_TRY(arrayClassOf(self, classes.Object));
  return {};
}

}  // namespace

Checked<> loadBootClasses(Thread& self, const std::string& javaHome) {
  MOKA_TRY(boot_image::open(javaHome));
  if (!loadWellKnown(self)) return Problem{"cannot load the classes of java.base"};
  return {};
}

}  // namespace moka
