// Class loaders, and the loading and defining of classes (JVMS 5.3).
#pragma once

#include <string>
#include <unordered_map>

#include "runtime/base/mutex.h"
#include "runtime/base/result.h"
#include "runtime/object/class_group.h"

namespace moka {

struct Module;

// The VM's side of a class loader: the classes that it knows by name, and its modules and packages. As a ClassGroup it
// owns their metadata. Any loader but the built-in ones can be unloaded.
class Loader : public ClassGroup {
 public:
  ~Loader() override;

  static Loader& boot();
  static Loader& of(Object* classLoader);  // Creates it on first use. Null gives the boot loader.

  Handle object() const { return Handle(objectSlot_); }
  bool isBoot() const { return objectSlot_ == nullptr; }
  bool isPlatform() const { return isPlatform_; }
  bool isBuiltIn() const { return isBuiltIn_; }  // Boot, platform or application.
  std::string nameAndId() const;                 // As in error messages: 'app', 'bootstrap', p.L @1b6d3586.

  // Returns the class of this name that the loader has defined or initiated the loading of, or null.
  Class* findLoaded(std::string_view name);
  // All the classes that findLoaded() finds.
  std::vector<Class*> namedClasses(const NoSafepointScope& still);
  // Records the class under its name in this loader. Returns the class that now has the name, which is a different one
  // if another thread was faster. Throws if a loader constraint forbids the class.
  Result<Class*> record(Thread& self, Class* klass);

  // These three are guarded by the mutex in modules.cpp.
  std::unordered_map<std::string_view, Package*> packages;
  std::vector<Module*> modules;
  Module* unnamedModule = nullptr;

  // The total size of the class files whose definition failed. They still take up room in the loader's arena.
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

// Finds or loads a class, or an array class, by name. If there is no such class, the boot loader returns null with no
// exception pending. A Java loader throws whatever its loadClass throws, usually ClassNotFoundException, and the result
// is null only if that returns no class of this name.
Result<Class*> findClass(Thread& self, Loader& loader, std::string_view name);
// Like findClass(), but throws NoClassDefFoundError for a missing class.
Result<Class*> loadClass(Thread& self, Loader& loader, std::string_view name);
// Loads the class for a field descriptor, or returns void's class for "V".
Result<Class*> loadType(Thread& self, Loader& loader, std::string_view descriptor);

// Returns the class of arrays of `element`, and creates it the first time.
Result<Class*> arrayClassOf(Thread& self, Class* element);
// Allocates an array of `element`, and creates the array's class first if there is none yet.
Result<Handle> newArrayOf(Thread& self, Class* element, int32_t length);

// A class file, and the options with which defineClass() is to define it.
struct ClassDefinition {
  Bytes bytes;                    // Copied before the first safepoint, so it may point into the heap.
  std::string_view expectedName;  // May be empty. A hidden class takes this name.
  std::string_view source;        // Where the class came from, for the log.
  Handle protectionDomain;
  Handle classData;
  Class* nestHost = nullptr;  // For a hidden nestmate.
  bool isHidden = false;
  bool isWeak = false;  // A hidden class that can be unloaded before its loader.
  bool isPrivileged = false;
};
// Makes a class from a class file, and records it in the loader unless it is hidden.
Result<Class*> defineClass(Thread& self, Loader& loader, const ClassDefinition& definition);

}  // namespace moka
