// A redefinition has two steps. The first makes and verifies each new version, and changes nothing that the program can
// see. The second stops the world, makes the versions current, and invalidates the compiled code that used an old body.
#include "runtime/link/redefinition.h"

#include <algorithm>
#include <condition_variable>
#include <deque>

#include "runtime/base/flags.h"
#include "runtime/base/log.h"
#include "runtime/code/class_tree.h"
#include "runtime/code/compiled_method.h"
#include "runtime/code/interpreter_entries.h"
#include "runtime/link/class_file_hook.h"
#include "runtime/link/derivation.h"
#include "runtime/link/errors.h"
#include "runtime/link/final_fields.h"
#include "runtime/link/initialization.h"
#include "runtime/link/metaspace.h"
#include "runtime/link/method_succession.h"
#include "runtime/link/verification.h"
#include "runtime/link/version_comparison.h"
#include "runtime/object/events.h"
#include "runtime/object/heap.h"
#include "runtime/object/well_known.h"
#include "runtime/thread/safepoint.h"

namespace moka {
namespace {

using enum RedefinitionFault;

// Keeps other threads from redefining the same classes meanwhile, since the agents must see one version after another.
// An agent's hook may itself redefine a class.
class Reservation {
 public:
  Reservation(Thread& self, std::span<const Redefinition> wanted) {
    SafeScope safe(self);
    std::unique_lock lock(mutex);
    released.wait(lock, [&] {
      return std::ranges::all_of(wanted, [&](const Redefinition& each) {
        auto found = owners.find(each.klass);
        return found == owners.end() || found->second == &self;
      });
    });
    for (const Redefinition& each : wanted) {
      if (owners.emplace(each.klass, &self).second) taken_.push_back(each.klass);
    }
  }

  ~Reservation() {
    std::lock_guard lock(mutex);
    for (Class* klass : taken_) owners.erase(klass);
    released.notify_all();
  }

  Reservation(const Reservation&) = delete;
  Reservation& operator=(const Reservation&) = delete;

 private:
  static inline Mutex mutex{LockRank::Leaf};
  static inline std::condition_variable_any released;
  static inline std::unordered_map<Class*, Thread*> owners;

  std::vector<Class*> taken_;
};

// Turns the exception of a step into a fault. Any that has no fault of its own counts as `otherwise`.
template <typename T>
Result<T, RedefinitionFault> orFault(Thread& self, Result<T> step, RedefinitionFault otherwise) {
  if (!step) {
    if (pendingExceptionIs(self, Error::OutOfMemory)) return OutOfMemory;
    return pendingExceptionIs(self, Error::UnsupportedClassVersion) ? UnsupportedVersion : otherwise;
  }
  if constexpr (std::is_void_v<T>) {
    return {};
  } else {
    return std::move(step).take();
  }
}

// The VM has its own code for Object's constructor, which stands for a lone `return`. If an agent adds to that, as
// allocation profilers do, the bytecode has to run. It stays in the interpreter, whose entry registers finalizers.
void runChangedObjectConstructor(ClassVersion& version) {
  for (Method& body : version.methods) {
    if (!body.isConstructor() || body.codeLength == 1) continue;
    body.kind = MethodKind::Bytecode;
    body.reasonsToInterpret++;
    interpreter.resetEntries(body);
  }
}

// Makes and verifies the new version in its own group.
Result<ClassVersion*, RedefinitionFault> prepare(Thread& self, const Redefinition& redefinition, ClassGroup& group) {
  Class* klass = redefinition.klass;
  HandleScope scope(self);
  MOKA_TRY(orFault(self, ensureLinked(self, klass), FailsVerification));
  group.dependOn(klass);

  bool isRetransformation = redefinition.file.data() == nullptr;
  GroupPin previous(*klass->current->group);
  Handle domain = self.handle(heap::load(klass->mirror().get(), offsets.Class_protectionDomain));
  OfferedClassFile file{
      *klass->loader, klass->name,        domain,
      klass,          isRetransformation, isRetransformation ? klass->current->baseFile : redefinition.file};
  classFileOffered.announce(self, file);

  metaspace::Claim room;
  MOKA_TRY(orFault(self, room.takeForClassFile(self, std::max(file.result().size(), file.base().size())), OutOfMemory));
  ClassDefinition definition;
  definition.bytes = group.arena.copy(file.result());
  definition.expectedName = klass->name;
  ParsedClass parsed =
      MOKA_TRY(orFault(self, parseFor(self, *klass->loader, group.arena, definition, klass->isPrivileged), BadFormat));
  MOKA_TRY(checkSameShape(*klass, parsed));
  ClassVersion* version =
      newVersion(klass, group, parsed, file.afterAllAgents.empty() ? definition.bytes : group.arena.copy(file.base()));
  if (klass == classes.Object) runChangedObjectConstructor(*version);
  MOKA_TRY(orFault(self, verify(self, *version), FailsVerification));
  return version;
}

// Has the JDK drop what it has cached about the members of the class, and of each subclass, which inherits them.
void outdateReflection(Class* klass) {
  static const int32_t kCountOffset = requiredOffset(classes.Class, "classRedefinedCount");
  std::lock_guard lock(hierarchyMutex);
  for (Class* each = klass; each != nullptr; each = nextInClassTree(klass, each))
    each->mirror()->at<int32_t>(kCountOffset)++;
}

bool holdsIdentities(const ClassVersion& version) {
  return std::ranges::any_of(version.methods, [](const Method& body) { return body.firstBody == nullptr; });
}

void makeCurrent(const WorldStopped& world, ClassVersion& version) {
  Class* klass = version.holder;
  succeedMethods(world, version);
  if (!holdsIdentities(*klass->current)) klass->group->versionGroups.erase(klass->current->group);
  klass->group->versionGroups.insert(version.group);
  klass->current = &version;
  outdateReflection(klass);
  log::info(log::Tag::RedefineClass, "redefined name={}", klass->externalName());
  events::classRedefined.announce(world, *klass);
}

}  // namespace

Result<void, RedefinitionFault> redefineClasses(Thread& self, std::span<const Redefinition> redefinitions) {
  if (!std::ranges::all_of(redefinitions, [](const Redefinition& each) { return isModifiable(*each.klass); }))
    return Unmodifiable;
  Reservation reservation(self, redefinitions);
  std::deque<GroupPin> groups;  // After a failure, the next full collection frees them.
  std::vector<ClassVersion*> versions;
  for (const Redefinition& redefinition : redefinitions) {
    auto* group = new ClassGroup(true);
    groups.emplace_back(*group);
    versions.push_back(MOKA_TRY(prepare(self, redefinition, *group)));
  }
  metaspace::Claim roomForSuccession;
  if (flags::AllowRedefinitionToAddDeleteMethods) {
    for (ClassVersion* version : versions)
      MOKA_TRY(orFault(self, roomForSuccession.takeForTables(self, boundOnSuccession(*version)), OutOfMemory));
  }

  StopTheWorld world(self);
  classes.MemberName->leadsToClasses = true;  // A StackWalker's frame may now name a body that has to be kept.
  bool rewritesFinals = false;
  std::unordered_set<ClassVersion*> replaced;
  for (ClassVersion* version : versions) {
    replaced.insert(version->holder->current);
    rewritesFinals |= findRewrittenFinalFields(*version);
    makeCurrent(world, *version);
  }
  invalidateCodeUsing(self, world,
                      [&](const Method& body) { return rewritesFinals || replaced.contains(body.version); });
  for (ClassVersion* version : versions) {
    for (Method* identity : methodIdentitiesOf(*version->holder)) interpreter.resetEntries(*identity);
  }
  return {};
}

}  // namespace moka
