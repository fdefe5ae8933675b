// Defining a class from bytes that a program gives: finds room for it, derives it, and records its name in its loader.
#include <algorithm>
#include <vector>

#include "runtime/link/access.h"
#include "runtime/link/derivation.h"
#include "runtime/link/errors.h"
#include "runtime/link/metaspace.h"
#include "runtime/link/unloading.h"
#include "runtime/thread/keep_loaded.h"

namespace moka {
namespace {

constexpr size_t kMaxRefusedBytes = size_t{64} << 10;

// Copies the class file into an arena, and derives the class from the copy. With `inOwnGroup` the arena is that of a
// new group, which can be unloaded by itself. Afterwards `definition.bytes` points at the copy.
Result<Class*> derive(Thread& self, Loader& loader, ClassDefinition& definition, bool inOwnGroup) {
  ClassGroup& group = inOwnGroup ? *new ClassGroup(true) : loader;
  definition.bytes = group.arena.copy(definition.bytes);
  GroupPin pin(group);
  Result<Class*> derived = deriveClass(self, loader, group, definition);
  if (derived) keepLoaded(self, derived.value());
  return derived;
}

Thrown raiseDuplicate(Thread& self, Loader& loader, Class* klass, Class* earlier) {
  const char* kind = klass->isInterface() ? "interface" : klass->isAbstract() ? "abstract class" : "class";
  return raise(self, Error::Linkage, "loader {} attempted duplicate {} definition for {}. ({})", loader.nameAndId(),
               kind, klass->externalName(), describeModule(earlier));
}

// Checks that a definition would succeed, by deriving the class in a throwaway group that the next full collection
// frees. It is used for a loader whose definitions keep failing, because each failure would otherwise leave its bytes
// in the loader's arena, which frees nothing singly.
Result<void> tryInOwnGroup(Thread& self, Loader& loader, ClassDefinition& definition) {
  Class* klass = MOKA_TRY(derive(self, loader, definition, true));
  Class* earlier = loader.findLoaded(klass->name);
  return earlier == nullptr ? Result<void>() : raiseDuplicate(self, loader, klass, earlier);
}

Result<Class*> deriveAndRecord(Thread& self, Loader& loader, ClassDefinition& definition) {
  Class* klass = MOKA_TRY(derive(self, loader, definition, definition.isWeak));
  Class* named = klass->isHidden ? klass : MOKA_TRY(loader.record(self, klass));
  if (named != klass) return raiseDuplicate(self, loader, klass, named);
  return klass;
}

}  // namespace

Result<Class*> defineClass(Thread& self, Loader& loader, const ClassDefinition& definition) {
  ClassDefinition kept = definition;
  std::vector<uint8_t> saved;
  metaspace::Claim room;
  if (!room.tryTakeForClassFile(kept.bytes.size())) {
    saved.assign(kept.bytes.begin(), kept.bytes.end());
    kept.bytes = saved;
    MOKA_TRY(room.takeForClassFile(self, saved.size()));
  }
  if (!kept.isWeak && loader.refusedBytes > kMaxRefusedBytes) MOKA_TRY(tryInOwnGroup(self, loader, kept));
  Result<Class*> defined = deriveAndRecord(self, loader, kept);
  if (!defined && !kept.isWeak) loader.refusedBytes += kept.bytes.size();
  Class* klass = MOKA_TRY(defined);
  announceClass(klass, definition.source.empty() ? "__JVM_DefineClass__" : definition.source);
  return klass;
}

}  // namespace moka
