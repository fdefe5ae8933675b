// Derives a Class from a class file (JVMS 5.3.5): parses the file, loads and checks the supertypes, lays out the
// fields, and makes the mirror, which is the class's java.lang.Class object.
#include "runtime/link/derivation.h"

#include <algorithm>

#include "runtime/base/counters.h"
#include "runtime/base/flags.h"
#include "runtime/base/log.h"
#include "runtime/bytecode/constant_pool.h"
#include "runtime/bytecode/descriptor.h"
#include "runtime/classfile/inner_classes.h"
#include "runtime/classfile/parser.h"
#include "runtime/code/dispatch_tables.h"
#include "runtime/code/interpreter_entries.h"
#include "runtime/heap/allocation.h"
#include "runtime/link/access.h"
#include "runtime/link/class_file_hook.h"
#include "runtime/link/errors.h"
#include "runtime/link/finalizable.h"
#include "runtime/link/initialization.h"
#include "runtime/link/metaspace.h"
#include "runtime/link/modules.h"
#include "runtime/link/native_binding.h"
#include "runtime/link/package_access.h"
#include "runtime/link/stack_room.h"
#include "runtime/link/verification.h"
#include "runtime/object/events.h"
#include "runtime/object/heap.h"
#include "runtime/object/layout.h"
#include "runtime/object/well_known.h"

namespace moka {
namespace {

// The most supertypes that a class may have in its hash table. With more, the search for a multiplier that gives no
// collisions would take too long.
constexpr size_t kMaxHashedSupertypes = 1000;

// False until java.lang.Class has been loaded.
bool canMakeMirrors = false;

// A stack of the classes whose supertypes this thread is loading. A class that is met again on it is its own supertype.
struct Derivation {
  Loader* loader;
  std::string_view name;
  Derivation* outer;
};
thread_local Derivation* innermostDerivation = nullptr;

// Loads the direct supertypes. The result lists the interfaces, and then the superclass if there is one.
Result<std::vector<Class*>> loadSupertypes(Thread& self, Loader& loader, const ParsedClass& parsed,
                                           std::string_view name, bool isHidden) {
  for (Derivation* outer = innermostDerivation; outer != nullptr; outer = outer->outer) {
    if (outer->loader == &loader && outer->name == name) return raiseMessage(self, Error::ClassCircularity, name);
  }
  MOKA_TRY(checkStackRoom(self));
  std::vector<uint16_t> indices = parsed.interfaceIndices;
  if (parsed.superIndex != 0) indices.push_back(parsed.superIndex);
  std::vector<Class*> types;
  Derivation derivation{&loader, name, innermostDerivation};
  for (uint16_t index : indices) {
    if (!isHidden && parsed.pool->text(index) == name) return raiseMessage(self, Error::ClassCircularity, name);
    innermostDerivation = &derivation;
    Result<Class*> type = loadClass(self, loader, parsed.pool->text(index));
    innermostDerivation = derivation.outer;
    types.push_back(MOKA_TRY(type));
  }
  return types;
}

// Checks that the class may extend `type`, or implement it if `asInterface` is set.
Result<void> checkSupertype(Thread& self, Class* klass, Class* type, bool asInterface) {
  auto refuse = [&](std::string_view relation) {
    return raise(self, Error::IncompatibleClassChange, "class {} {} {}", klass->externalName(), relation,
                 type->externalName());
  };
  if (type->isInterface() && !asInterface) {
    return raise(self, Error::IncompatibleClassChange, "class {} has interface {} as super class",
                 klass->externalName(), type->externalName());
  }
  if (!type->isInterface() && asInterface) {
    return raise(self, Error::IncompatibleClassChange,
                 "class {} can not implement {}, because it is not an interface ({})", klass->externalName(),
                 type->externalName(), describeModule(type));
  }
  if (type->isFinal()) return refuse("cannot inherit from final class");
  if (!isPermittedSubtype(klass, type)) {
    return refuse(asInterface ? "cannot implement sealed interface" : "cannot inherit from sealed class");
  }
  return checkSupertypeAccess(self, klass, type);
}

// Whether a class with these direct supertypes would pass kMaxHashedSupertypes. The sum of their tables is a cheap
// upper bound, and only if that is too high are the distinct types counted.
bool hasTooManySupertypes(const std::vector<Class*>& direct) {
  size_t bound = 0;
  for (Class* type : direct) bound += type->hashedSupertypes.size();
  if (bound <= kMaxHashedSupertypes) return false;
  std::unordered_set<Class*> all;
  for (Class* type : direct) all.insert(type->hashedSupertypes.begin(), type->hashedSupertypes.end());
  return all.size() > kMaxHashedSupertypes;
}

// Throws if the class overrides a final method.
Result<void> checkFinalMethods(Thread& self, Class* klass) {
  for (Class* ancestor = klass->super; ancestor != nullptr; ancestor = ancestor->super) {
    for (Method& inherited : ancestor->methods) {
      if (!inherited.isFinal() || !isVirtual(inherited)) continue;
      Method* own = klass->findMethod(inherited.signature());
      if (own == nullptr || !canOverride(*own, inherited)) continue;
      return raise(self, Error::IncompatibleClassChange, "class {} overrides final method {}.{}{}",
                   klass->externalName(), ancestor->externalName(), inherited.name, inherited.descriptor);
    }
  }
  return {};
}

// Works out the properties for which the VM treats a class specially, such as being a Reference or having a finalizer.
// Most are inherited from the superclass, and start at a JDK class that is known by name.
void classify(Class* klass) {
  if (Class* super = klass->super) {
    klass->kind = super->kind;
    klass->referenceKind = super->referenceKind;
    klass->hasFinalizer = super->hasFinalizer;
    klass->isRecord =
        super->name == "java/lang/Record" && klass->isFinal() && klass->attribute("Record").data() != nullptr;
    klass->isMagicAccessor = super->isMagicAccessor && (klass->loader->isBoot() || isAccessorLoader(*klass->loader));
  }
  if (Method* finalize = klass->findMethod("finalize", "()V"); finalize != nullptr && isVirtual(*finalize)) {
    // A body of one byte only returns, so it need not run.
    klass->hasFinalizer = finalize->codeLength != 1 && isFinalizationEnabled;
  }
  if (!klass->loader->isBoot()) return;
  if (klass->name == "java/lang/Class") klass->kind = ClassKind::Mirror;
  for (std::string_view name : {"java/lang/Class", "java/lang/ClassLoader", "java/lang/Throwable",
                                "java/lang/invoke/ResolvedMethodName", "jdk/internal/vm/StackChunk"}) {
    klass->leadsToClasses |= klass->name == name;
  }
  if (klass->name == "jdk/internal/reflect/MagicAccessorImpl") klass->isMagicAccessor = true;
  constexpr std::pair<std::string_view, ReferenceKind> kReferences[] = {
      {"java/lang/ref/SoftReference", ReferenceKind::Soft},
      {"java/lang/ref/WeakReference", ReferenceKind::Weak},
      {"java/lang/ref/FinalReference", ReferenceKind::Final},
      {"java/lang/ref/PhantomReference", ReferenceKind::Phantom}};
  for (auto [name, kind] : kReferences) {
    if (klass->name != name) continue;
    klass->kind = ClassKind::Reference;
    klass->referenceKind = kind;
  }
}

// Moves what the parser found into the Class.
void adoptMembers(Class* klass, const ParsedClass& parsed) {
  klass->flags = parsed.flags;
  klass->majorVersion = parsed.majorVersion;
  klass->minorVersion = parsed.minorVersion;
  klass->pool = parsed.pool;
  klass->fields = parsed.fields;
  klass->indexFields(klass->group->arena);
  klass->methods = parsed.methods;
  klass->methodIndex = parsed.methodIndex;
  klass->attributes = parsed.attributes;
  std::optional<InnerClass> nesting = innerClassRow(klass, klass);
  klass->modifiers = (nesting ? nesting->flags : klass->flags) & ~(access::kSuper | access::kModule);
  for (Method& method : klass->methods) {
    if (klass->isHidden) method.traits |= static_cast<uint16_t>(Trait::Hidden);
    if (klass->isInterface() && !method.isStatic() && !method.isAbstract()) klass->hasDefaultMethods = true;
  }
}

// Lets the agents change the file. Returns it as those that cannot retransform have left it.
Result<Bytes> offerToAgents(Thread& self, Loader& loader, Arena& arena, ClassDefinition& definition,
                            metaspace::Claim& room) {
  if (definition.isHidden || !classFileOffered.hasListeners()) return definition.bytes;
  OfferedClassFile file{loader, definition.expectedName, definition.protectionDomain, nullptr, false, definition.bytes};
  classFileOffered.announce(self, file);
  if (!file.isChanged()) return definition.bytes;
  MOKA_TRY(room.takeForClassFile(self, std::max(file.result().size(), file.base().size())));
  Bytes base = file.afterFirstAgents.empty() ? file.original : arena.copy(file.base());
  definition.bytes = file.afterAllAgents.empty() ? base : arena.copy(file.result());
  definition.source = {};  // So the file is no longer trusted, even if it came from the JDK's image.
  return base;
}

}  // namespace

ParseOptions parseOptionsFor(Loader& loader, std::string_view name, std::string_view source, bool isPrivileged) {
  ParseOptions options;
  if (!name.empty()) options.name = name;
  options.isBoot = loader.isBoot();
  options.isVerified = verifiesClassesOf(loader);
  options.isTrusted = loader.isBoot() && !options.isVerified && source.starts_with("jrt:");
  options.isPrivileged = isPrivileged;
  options.allowsPreview = flags::previewEnabled;
  return options;
}

Result<ParsedClass> parseFor(Thread& self, Loader& loader, Arena& arena, const ClassDefinition& definition,
                             bool isPrivileged) {
  ParseOptions options = parseOptionsFor(loader, definition.expectedName, definition.source, isPrivileged);
  Result<ParsedClass, ClassFileError> parsed = parseClassFile(definition.bytes, arena, options);
  if (parsed) return std::move(parsed).take();
  // In the order of ClassFileError::Kind.
  constexpr Error kErrors[] = {Error::ClassFormat, Error::UnsupportedClassVersion, Error::NoClassDefFound};
  return raiseMessage(self, kErrors[static_cast<int>(parsed.error().kind)], parsed.error().message);
}

ClassVersion* newVersion(Class* klass, ClassGroup& group, const ParsedClass& parsed, Bytes baseFile) {
  auto* version = group.arena.make<ClassVersion>();
  *version = {klass,         parsed.attributes, nullptr,  parsed.minorVersion, &group, parsed.pool,
              parsed.fields, parsed.methods,    baseFile, parsed.methodIndex,  {}};
  if (&group != klass->group) group.version = version;
  parsed.pool->results[parsed.pool->thisIndex] = klass;
  for (Field& field : parsed.fields) field.holder = klass;
  for (Method& method : parsed.methods) {
    method.holder = klass;
    method.version = version;
  }
  attachNatives(*version);
  for (Method& method : parsed.methods) interpreter.resetEntries(method);
  return version;
}

bool isAccessorLoader(const Loader& loader) {
  if (loader.isBoot()) return false;
  Class* type = loader.object()->klass();
  return type->loader->isBoot() && type->name == "jdk/internal/reflect/DelegatingClassLoader";
}

Result<Class*> deriveClass(Thread& self, Loader& loader, ClassGroup& group, ClassDefinition definition,
                           std::optional<ParsedClass> parsedAhead) {
  metaspace::Claim roomForChanges;
  const uint8_t* originalFile = definition.bytes.data();
  Bytes baseFile = MOKA_TRY(offerToAgents(self, loader, group.arena, definition, roomForChanges));
  counters::Timer<counters::classLoadingNanos> timer;
  bool isPrivileged = definition.isPrivileged || loader.isBoot() || loader.isPlatform();
  ParsedClass parsed = parsedAhead && definition.bytes.data() == originalFile
                           ? std::move(*parsedAhead)
                           : MOKA_TRY(parseFor(self, loader, group.arena, definition, isPrivileged));
  std::string_view name = parsed.pool->text(parsed.pool->thisIndex);
  if (!definition.expectedName.empty() && definition.expectedName != name) {
    if (!definition.isHidden) {
      return raise(self, Error::NoClassDefFound, "{} (wrong name: {})", definition.expectedName, name);
    }
    name = definition.expectedName;
  }
  if (name.starts_with("java/") && !loader.isBoot() && !loader.isPlatform() && !definition.isHidden) {
    return raise(self, Error::Security, "Prohibited package name: {}", dottedName(packageNameOf(name)));
  }

  std::vector<Class*> interfaces = MOKA_TRY(loadSupertypes(self, loader, parsed, name, definition.isHidden));
  for (Class* type : interfaces) MOKA_TRY(checkPackageAccess(self, loader, definition.protectionDomain, type));
  if (hasTooManySupertypes(interfaces)) {
    return raise(self, Error::Linkage, "{} has more than {} supertypes", dottedName(name), kMaxHashedSupertypes);
  }
  Class* super = parsed.superIndex != 0 ? interfaces.back() : nullptr;
  if (super != nullptr) interfaces.pop_back();

  uint32_t vtableBound =
      (super != nullptr ? super->vtableLength : 0) + std::ranges::count_if(parsed.methods, isVirtual);
  metaspace::Claim roomForVtable;
  MOKA_TRY(roomForVtable.takeForTables(self, Class::vtableOffset(vtableBound)));
  Class* klass = allocateClass(loader, group, name, super, vtableBound);
  if (definition.isHidden) klass->name = group.arena.copy(fmt::format("{}+{:#018x}", name, lowAddress(klass)));
  klass->isHidden = definition.isHidden;
  klass->isPrivileged = isPrivileged;
  klass->nestHost = definition.nestHost != nullptr ? definition.nestHost : definition.isHidden ? klass : nullptr;
  if (definition.nestHost != nullptr) group.dependOn(definition.nestHost);
  klass->interfaces = group.arena.copy(interfaces);
  klass->package = modules::packageFor(loader, packageNameOf(name));
  klass->current = klass->original = newVersion(klass, group, parsed, baseFile);
  adoptMembers(klass, parsed);
  classify(klass);

  if (super != nullptr) MOKA_TRY(checkSupertype(self, klass, super, false));
  for (Class* interface : interfaces) MOKA_TRY(checkSupertype(self, klass, interface, true));
  if (!loader.isBoot()) MOKA_TRY(checkFinalMethods(self, klass));

  layOutSupertypes(klass, group.arena, interfaces);
  layOutInstanceFields(klass, group.arena);
  MOKA_TRY(makeMirror(self, klass, definition.protectionDomain, definition.classData));
  return klass;
}

Class* allocateClass(Loader& loader, ClassGroup& group, std::string_view name, Class* super, uint32_t vtableLength) {
  auto* klass = new (group.arena.allocate(Class::vtableOffset(vtableLength), 64)) Class{};
  klass->name = group.arena.copy(name);
  klass->loader = &loader;
  klass->group = &group;
  klass->leadsToClasses = group.mayUnload || (super != nullptr && super->leadsToClasses);
  klass->super = super;
  klass->vtableLength = vtableLength;
  return klass;
}

Result<void> makeMirror(Thread& self, Class* klass, Handle protectionDomain, Handle classData) {
  if (!canMakeMirrors) return {};
  HandleScope scope(self);
  layOutStaticFields(klass, klass->group->arena, classes.Class->instanceSize);
  Object* mirror = MOKA_TRY(newMirror(self, klass)).get();
  heap::store(mirror, offsets.Class_classLoader, klass->loader->object().get());
  heap::store(mirror, offsets.Class_module, modules::moduleObjectOf(klass));
  heap::store(mirror, offsets.Class_protectionDomain, protectionDomain.get());
  heap::store(mirror, offsets.Class_classData, classData.get());
  if (offsets.Class_modifiers != 0) {
    mirror->at<uint16_t>(offsets.Class_modifiers) = klass->modifiers;
    mirror->at<bool>(offsets.Class_primitive) = klass->isPrimitive();
  }
  if (klass->isArray()) heap::store(mirror, offsets.Class_componentType, klass->element->mirror().get());
  klass->mirrorSlot = klass->group->roots.add(mirror);
  return {};
}

Result<void> makeEarlyMirrors(Thread& self) {
  canMakeMirrors = true;
  std::vector<Class*> bootClasses = ClassGroup::allClasses(NoSafepointScope());  // These are never unloaded.
  for (Class* klass : bootClasses) MOKA_TRY(makeMirror(self, klass));
  return {};
}

void announceClass(Class* klass, std::string_view source) {
  if (!source.empty() && log::enabled(log::Tag::ClassLoad)) {
    log::info(log::Tag::ClassLoad, "{} source: {}", klass->externalName(), source);
  }
  klass->group->add(klass);
  events::classLoaded.announce(*Thread::current(), *klass);
}

}  // namespace moka
