#include "runtime/link/loader.h"

#include <optional>

#include "runtime/base/mutex.h"
#include "runtime/bytecode/descriptor.h"
#include "runtime/heap/strings.h"
#include "runtime/link/access.h"
#include "runtime/link/boot_image.h"
#include "runtime/link/derivation.h"
#include "runtime/link/errors.h"
#include "runtime/link/java_calls.h"
#include "runtime/link/loader_constraints.h"
#include "runtime/link/metaspace.h"
#include "runtime/link/modules.h"
#include "runtime/link/read_ahead.h"
#include "runtime/object/heap.h"
#include "runtime/object/well_known.h"
#include "runtime/thread/locking.h"

namespace moka {
namespace {

// Loads a class of the boot loader, or returns null if there is none. Racing threads may each derive the class, and all
// then use the one that was recorded first.
Result<Class*> loadFromImage(Thread& self, std::string_view name) {
  Loader& boot = Loader::boot();
  std::string_view module = modules::bootModuleOf(packageNameOf(name));
  MOKA_TRY(metaspace::checkRoomToRun(self));
  std::optional<read_ahead::ReadClass> ready = read_ahead::take(module, name);
  auto [bytes, source] = ready ? std::move(ready->file) : boot_image::read(module, name, boot.arena);
  if (bytes.empty()) return nullptr;
  ClassDefinition definition;
  definition.bytes = bytes;
  definition.expectedName = name;
  definition.source = source;
  Class* derived = MOKA_TRY(
      deriveClass(self, boot, boot, definition, ready ? std::optional(std::move(ready->parsed)) : std::nullopt));
  Class* klass = MOKA_TRY(boot.record(self, derived));
  if (klass == derived) announceClass(klass, source);
  return klass;
}

// Calls the loader's loadClass method, and records the result. A loader that is not parallel capable is locked
// meanwhile.
Result<Class*> loadThroughJava(Thread& self, Loader& loader, std::string_view name) {
  HandleScope scope(self);
  std::optional<locking::Lock> lock;
  if (heap::load(loader.object().get(), offsets.ClassLoader_parallelLockMap) == nullptr) {
    lock.emplace(self, loader.object());
    if (Class* klass = loader.findLoaded(name)) return klass;
  }
  Handle dotted = MOKA_TRY(newString(self, dottedName(name)));
  Handle mirror =
      MOKA_TRY(callVirtual(self, "loadClass", "(Ljava/lang/String;)Ljava/lang/Class;", {loader.object(), dotted}))
          .asHandle();
  Class* klass = mirror ? classOfMirror(mirror.get()) : nullptr;
  if (klass == nullptr || klass->name != name || klass->isPrimitive() || klass->isHidden) return nullptr;
  return loader.record(self, klass);
}

// The loader of one of reflection's accessors stands for its parent, which defined the member's class. That class must
// be found even if the parent's loadClass would not return it, as some do not for a proxy.
Result<Class*> findThroughParent(Thread& self, Loader& loader, std::string_view name) {
  Loader& parent = Loader::of(heap::load(loader.object().get(), offsets.ClassLoader_parent));
  Class* klass = MOKA_TRY(findClass(self, parent, name));
  return klass != nullptr ? loader.record(self, klass) : nullptr;
}

Result<Class*> findArrayClass(Thread& self, Loader& loader, std::string_view name) {
  if (!isValidFieldDescriptor(name)) return nullptr;
  size_t dimensions = name.find_first_not_of('[');
  BasicType type = basicTypeOf(name[dimensions]);
  Class* klass = classes.primitive(type);
  if (type == BasicType::Reference) klass = MOKA_TRY(findClass(self, loader, classNameOf(name.substr(dimensions))));
  for (; klass != nullptr && dimensions > 0; dimensions--) klass = MOKA_TRY(arrayClassOf(self, klass));
  return klass;
}

}  // namespace

Loader::~Loader() {
  for (auto& [name, package] : packages) delete package;
  for (Module* module : modules) delete module;
}

Loader& Loader::boot() {
  static Loader loader(true);
  return loader;
}

Loader& Loader::of(Object* classLoader) {
  if (classLoader == nullptr) return boot();
  auto& cell = classLoader->at<std::atomic<Loader*>>(offsets.ClassLoader_vmLoader);
  if (Loader* known = cell.load()) return *known;

  static Mutex creation{LockRank::Linking};
  std::lock_guard lock(creation);
  if (cell.load() == nullptr) {
    Class* klass = classLoader->klass();
    auto* loader = new Loader(klass->loader->isBoot() && klass->name.starts_with("jdk/internal/loader/ClassLoaders$"));
    loader->objectSlot_ = loader->roots.addAnywhere(classLoader);
    loader->isPlatform_ = loader->isBuiltIn_ && klass->name.ends_with("$PlatformClassLoader");
    cell.store(loader);
  }
  return *cell.load();
}

std::string Loader::nameAndId() const {
  if (isBoot()) return "'bootstrap'";
  Object* text = heap::load(object().get(), offsets.ClassLoader_nameAndId);
  return text != nullptr ? toUtf8(text) : object()->klass()->externalName();
}

Class* Loader::findLoaded(std::string_view name) {
  std::lock_guard lock(mutex_);
  auto found = classes_.find(name);
  return found != classes_.end() ? found->second : nullptr;
}

std::vector<Class*> Loader::namedClasses(const NoSafepointScope& /*still*/) {
  std::lock_guard lock(mutex_);
  std::vector<Class*> all;
  for (const auto& [name, klass] : classes_) all.push_back(klass);
  return all;
}

Result<Class*> Loader::record(Thread& self, Class* klass) {
  std::unique_lock constraints(loaderConstraintMutex);
  if (Class* known = findLoaded(klass->name)) return known;
  if (Class* other = admitClass(*this, klass)) {
    constraints.unlock();
    const char* kind = klass->isInterface() ? "interface" : "class";
    return raise(self, Error::Linkage,
                 "loader constraint violation: loader {} wants to load {} {}. A different {} with the same name was "
                 "previously loaded by {}. ({})",
                 nameAndId(), kind, klass->externalName(), kind, other->loader->nameAndId(), describeModule(other));
  }
  dependOn(klass);
  std::lock_guard lock(mutex_);
  return classes_[klass->name] = klass;
}

Result<Class*> findClass(Thread& self, Loader& loader, std::string_view name) {
  if (name.starts_with('[')) return findArrayClass(self, loader, name);
  if (Class* klass = loader.findLoaded(name)) return klass;
  // Ask the boot loader directly, without running Java code. The built-in loaders delegate every package of java.base
  // to it, and no program can observe the difference.
  if (loader.isBuiltIn() && !loader.isBoot() && modules::bootModuleOf(packageNameOf(name)) == "java.base") {
    Class* klass = MOKA_TRY(findClass(self, Loader::boot(), name));
    if (klass != nullptr) return loader.record(self, klass);
  }
  if (self.isQuiet) return Thrown{};
  if (isAccessorLoader(loader)) return findThroughParent(self, loader, name);
  return loader.isBoot() ? loadFromImage(self, name) : loadThroughJava(self, loader, name);
}

Result<Class*> loadClass(Thread& self, Loader& loader, std::string_view name) {
  Result<Class*> klass = findClass(self, loader, name);
  if (klass ? klass.value() != nullptr : !pendingExceptionIs(self, Error::ClassNotFound)) return klass;
  return raiseMessage(self, Error::NoClassDefFound, name, self.takeException());
}

Result<Class*> loadType(Thread& self, Loader& loader, std::string_view descriptor) {
  BasicType type = basicTypeOf(descriptor[0]);
  return type != BasicType::Reference ? classes.primitive(type) : loadClass(self, loader, classNameOf(descriptor));
}

}  // namespace moka
