// Implements -XX:CompileTheWorld. None of the code has run, so it first loads and links all the classes, and the
// classes that they refer to. Calls can then be direct or inlined, as in a warm program, though each is behind a check
// that its class is initialised.
#include "jit/policy/compile_the_world.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <string>
#include <vector>

#include "jit/base/output.h"
#include "jit/policy/driver.h"
#include "jit/policy/policy.h"
#include "jit/policy/saved_code.h"
#include "runtime/base/flags.h"
#include "runtime/base/host.h"
#include "runtime/base/log.h"
#include "runtime/bytecode/constant_pool.h"
#include "runtime/bytecode/descriptor.h"
#include "runtime/library/support.h"
#include "runtime/link/access.h"
#include "runtime/link/resolution.h"
#include "runtime/object/compile_commands.h"

namespace moka::jit {
namespace {

constexpr int64_t kNanosBetweenProgressLines = 2'000'000'000;
constexpr std::string_view kClassSuffix = ".class";

// The files of the module or jar, and the loader of its classes.
struct World {
  Loader* loader = nullptr;
  std::vector<std::string> files;
};

// Calls a Java method by name, and returns the object that it returns. The method may be inherited.
template <typename... Argument>
Result<Handle> callByName(Thread& self, Handle receiver, std::string_view name, std::string_view descriptor,
                          Argument... argument) {
  const Value arguments[] = {receiver, argument...};
  Method* method = lookupMethod(receiver->klass(), name, descriptor);
  if (method == nullptr) return raiseMessage(self, Error::NoSuchMethod, name);
  return MOKA_TRY(callVirtual(self, method, arguments)).asHandle();
}

Result<Handle> callStaticByName(Thread& self, std::string_view className, std::string_view name,
                                std::string_view descriptor) {
  return MOKA_TRY(callStatic(self, MOKA_TRY(library::bootClass(self, className)), name, descriptor)).asHandle();
}

// Calls the Java method `nameOf` on each element of a stream, and collects the strings that it returns.
Result<std::vector<std::string>> namesIn(Thread& self, Handle stream, std::string_view nameOf) {
  Handle items = MOKA_TRY(callByName(self, stream, "toArray", "()[Ljava/lang/Object;"));
  std::vector<std::string> names;
  for (int32_t i = 0; i < items->length(); i++) {
    HandleScope scope(self);
    Handle item = library::getElement(self, items, i);
    names.push_back(library::textOf(MOKA_TRY(callByName(self, item, nameOf, "()Ljava/lang/String;"))));
  }
  return names;
}

Result<World> openModule(Thread& self, Handle name) {
  constexpr std::string_view kFinder = "(Ljava/lang/String;)Ljava/util/Optional;";
  Handle layer = MOKA_TRY(callStaticByName(self, "java/lang/ModuleLayer", "boot", "()Ljava/lang/ModuleLayer;"));
  Handle loader = MOKA_TRY(callByName(self, layer, "findLoader", "(Ljava/lang/String;)Ljava/lang/ClassLoader;", name));
  Handle modules = MOKA_TRY(callByName(self, layer, "configuration", "()Ljava/lang/module/Configuration;"));
  Handle found = MOKA_TRY(callByName(self, modules, "findModule", kFinder, name));
  Handle module = MOKA_TRY(callByName(self, found, "get", "()Ljava/lang/Object;"));
  Handle reference = MOKA_TRY(callByName(self, module, "reference", "()Ljava/lang/module/ModuleReference;"));
  Handle reader = MOKA_TRY(callByName(self, reference, "open", "()Ljava/lang/module/ModuleReader;"));
  Handle files = MOKA_TRY(callByName(self, reader, "list", "()Ljava/util/stream/Stream;"));
  std::vector<std::string> names = MOKA_TRY(namesIn(self, files, "toString"));
  return World{&Loader::of(loader.get()), std::move(names)};
}

// Lists the entries of a jar, and adds it to the class path. For a multi-release jar, it lists the versions that the
// class path would use.
Result<World> openJar(Thread& self, Handle path) {
  constexpr int32_t kOpenToRead = 1;
  Handle file =
      MOKA_TRY(construct(self, MOKA_TRY(library::bootClass(self, "java/io/File")), "(Ljava/lang/String;)V", {path}));
  Handle version =
      MOKA_TRY(callStaticByName(self, "java/util/jar/JarFile", "runtimeVersion", "()Ljava/lang/Runtime$Version;"));
  Handle jar =
      MOKA_TRY(construct(self, MOKA_TRY(library::bootClass(self, "java/util/jar/JarFile")),
                         "(Ljava/io/File;ZILjava/lang/Runtime$Version;)V", {file, false, kOpenToRead, version}));
  Handle entries = MOKA_TRY(callByName(self, jar, "versionedStream", "()Ljava/util/stream/Stream;"));
  std::vector<std::string> names = MOKA_TRY(namesIn(self, entries, "getName"));
  Handle loader = MOKA_TRY(
      callStaticByName(self, "jdk/internal/loader/ClassLoaders", "appClassLoader", "()Ljava/lang/ClassLoader;"));
  MOKA_TRY(callVirtual(self, "appendToClassPathForInstrumentation", "(Ljava/lang/String;)V", {loader, path}));
  return World{&Loader::of(loader.get()), std::move(names)};
}

Result<World> openWorld(Thread& self) {
  HandleScope scope(self);
  Handle name = MOKA_TRY(newString(self, flags::CompileTheWorld));
  return namesJar(flags::CompileTheWorld) ? openJar(self, name) : openModule(self, name);
}

// Clears the pending exception, and describes it and its causes on one line, without stack traces.
std::string takeFailure(Thread& self) {
  constexpr int kMaxCauses = 4;
  std::string text;
  Object* throwable = std::exchange(self.pendingException, nullptr);
  for (int causes = 0; throwable != nullptr && causes < kMaxCauses; causes++) {
    text += (causes > 0 ? ", caused by " : "") + throwable->klass()->externalName();
    if (Object* message = heap::load(throwable, offsets.Throwable_detailMessage)) {
      std::string lines = toUtf8(message);
      text += ": " + lines.substr(0, lines.find('\n'));
    }
    Object* cause = heap::load(throwable, offsets.Throwable_cause);
    throwable = cause != throwable ? cause : nullptr;
  }
  return text;
}

// Loads and links each class that the constant pool names. Errors are ignored: the sites that name a missing class stay
// unlinked, and are compiled as calls to the linker.
void linkReferencedClasses(Thread& self, Class* klass) {
  for (int index = 1; index < klass->pool->size(); index++) {
    if (klass->pool->tag(index) != PoolTag::Class) continue;
    HandleScope scope(self);
    Result<Class*> named = resolveClass(self, *klass->original, index);
    if (!named || !ensureLinked(self, named.value()) || !nestHostOf(self, named.value()))
      self.pendingException = nullptr;
  }
}

void printMessage(std::string_view text) { printText(fmt::format("CompileTheWorld: {}\n", text)); }

class Run {
 public:
  explicit Run(Thread& self) : self_(self) {}

  void link(World& world) {
    std::ranges::sort(world.files);
    for (std::string_view name : world.files) {
      if (!name.ends_with(kClassSuffix) || name == "module-info.class" || name.starts_with("META-INF/")) continue;
      name.remove_suffix(kClassSuffix.size());
      HandleScope scope(self_);
      if (Result<Class*> klass = loadClass(self_, *world.loader, name); klass && ensureLinked(self_, klass.value())) {
        add(klass.value());
      } else {
        unlinked_++;
        printMessage(fmt::format("cannot link {}: {}", dottedName(name), takeFailure(self_)));
      }
      if (isProgressDue()) printMessage(fmt::format("linked {} classes", classes_));
    }
  }

  void compile() {
    std::string how = saved_code::compilesAheadOfTime() ? "for the AOT cache" : fmt::format("at level {}", topLevel());
    printMessage(fmt::format("compiling {} methods of {} classes {}", methods_.size(), classes_, how));
    size_t done = 0;
    for (Method* method : methods_) {
      if (isProgressDue())
        printMessage(fmt::format("{} of {} methods, at {}", done, methods_.size(), method->shortName()));
      if (Checked<> compiled = compileOnTrial(self_, *method); !compiled) {
        failed_++;
        printMessage(fmt::format("gave up on {}: {}", method->externalName(), compiled.error().message));
      }
      done++;
    }
  }

  int finish() const {
    std::string text = fmt::format("compiled {} of {} methods", methods_.size() - failed_, methods_.size());
    if (unlinked_ != 0) text += fmt::format("; {} of {} classes cannot be linked", unlinked_, unlinked_ + classes_);
    if (excluded_ != 0) text += fmt::format("; CompileCommand left out {} more", excluded_);
    printMessage(text);
    return failed_ == 0 && unlinked_ == 0 ? 0 : 1;
  }

 private:
  void add(Class* klass) {
    classes_++;
    size_t before = methods_.size();
    for (Method& method : klass->methods) {
      if (method.kind != MethodKind::Bytecode) continue;
      if (compile_commands::isExcluded(method)) {
        excluded_++;
      } else {
        methods_.push_back(&method);
      }
    }
    if (methods_.size() != before) linkReferencedClasses(self_, klass);
  }

  bool isProgressDue() {
    if (log::uptimeNanos() - lastProgress_ < kNanosBetweenProgressLines) return false;
    lastProgress_ = log::uptimeNanos();
    return true;
  }

  Thread& self_;
  std::vector<Method*> methods_;  // All belong to built-in loaders, so they are never unloaded.
  size_t classes_ = 0;
  size_t unlinked_ = 0;
  size_t excluded_ = 0;
  size_t failed_ = 0;
  int64_t lastProgress_ = log::uptimeNanos();
};

}  // namespace

int compileTheWorld(Thread& self) {
  Result<World> opened = openWorld(self);
  if (!opened) {
    host::print(stderr, fmt::format("Error: -XX:CompileTheWorld cannot read {}: {}\n", flags::CompileTheWorld,
                                    takeFailure(self)));
    return 1;
  }
  World world = std::move(opened).take();
  Run run(self);
  run.link(world);
  run.compile();
  return run.finish();
}

}  // namespace moka::jit
