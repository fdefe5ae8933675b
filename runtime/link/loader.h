// Class loaders, and the loading and defining of classes (JVMS 5.3).
#pragma once

#include <string>
#include <unordered_map>

#include "runtime/base/mutex.h"
#include "runtime/base/result.h"
#include "runtime/object/class_group.h"

namespace moka {

struct Module;

// Only the built-in loaders never unload.
class Loader : public ClassGroup {
 public:
  ~Loader() override;

  static Loader& boot();
  static Loader& of(Object* classLoader);  // Null is the boot loader.

  Handle object() const { return Handle(objectSlot_); }
  bool isBoot() const { return objectSlot_ == nullptr; }
  bool isPlatform() const { return isPlatform_; }
  bool isBuiltIn() const { return isBuiltIn_; }  // Boot, platform or application.
  std::string nameAndId() const;                 // As in error messages: 'app', 'bootstrap', p.L @1b6d3586.

  // A class that this loader has defined or initiated the loading of.
  Class* findLoaded(std::string_view name);
  // Returns the class that now has the name, which is another if a thread was faster.
  // Throws if a loader constraint forbids the class.
  Result<Class*> record(Thread& self, Class* klass);

  // Guarded by the module system.
  std::unordered_map<std::string_view, Package*> packages;
  std::vector<Module*> modules;
  Module* unnamedModule = nullptr;

  // Of the class files whose definition failed, and which stay in its arena.
  std::atomic<size_t> refusedBytes = 0;

 private:
  explicit Loader(bool isBuiltIn) : ClassGroup(!isBuiltIn), isBuiltIn_(isBuiltIn) {}

  Mutex mutex_{LockRank::Leaf};
  std::unordered_map<std::string_view, Class*> classes_;
  Object** objectSlot_ = nullptr;
  bool isPlatform_ = false;
  bool isBuiltIn_;
};

// Opens the JDK's runtime image, and loads the well-known classes. Needs the heap and the interpreter's entries.
Checked<> loadBootClasses(Thread& self, const std::string& javaHome);

// The name may be an array's. Returns null if the loader has no such class, with no exception pending for the boot
// loader, and throws what a Java loader throws, such as ClassNotFoundException.
Result<Class*> findClass(Thread& self, Loader& loader, std::string_view name);
// The same, but a missing class is a NoClassDefFoundError.
Result<Class*> loadClass(Thread& self, Loader& loader, std::string_view name);
// For a field descriptor, or V.
Result<Class*> loadType(Thread& self, Loader& loader, std::string_view descriptor);

Result<Class*> arrayClassOf(Thread& self, Class* element);
// Makes the array's class first, if there is none yet.
Result<Handle> newArrayOf(Thread& self, Class* element, int32_t length);

struct ClassDefinition {
  Bytes bytes;                    // Copied before the first safepoint.
  std::string_view expectedName;  // May be empty. A hidden class takes this name.
  std::string_view source;        // For the log.
  Handle protectionDomain;
  Handle classData;
  Class* nestHost = nullptr;  // For a hidden nestmate.
  bool isHidden = false;
  bool isWeak = false;  // A hidden class that unloads on its own.
  bool isPrivileged = false;
};
Result<Class*> defineClass(Thread& self, Loader& loader, const ClassDefinition& definition);

}  // namespace moka
