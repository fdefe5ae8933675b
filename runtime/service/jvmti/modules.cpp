// What agents can do with modules and with the paths on which classes are found.
#include "runtime/link/modules.h"

#include "runtime/library/library.h"
#include "runtime/library/support.h"
#include "runtime/link/boot_image.h"
#include "runtime/link/resolution.h"
#include "runtime/service/jvmti/function_table.h"

namespace moka::jvmti {
namespace {

Outcome<> requireModule(Handle object) {
  if (object.slot() == nullptr) return JVMTI_ERROR_NULL_POINTER;
  return object && object->klass() == classes.Module ? Outcome<>() : JVMTI_ERROR_INVALID_MODULE;
}

Outcome<> requireClass(Handle object) {
  if (object.slot() == nullptr) return JVMTI_ERROR_NULL_POINTER;
  Class* klass = classOrNull(object);
  return klass != nullptr && !klass->isPrimitive() ? Outcome<>() : JVMTI_ERROR_INVALID_CLASS;
}

Outcome<> getAllModules(Call call, jint& count, jobject*& list) {
  NoSafepointScope still;
  std::vector<jobject> references;
  for (Object* module : modules::allObjects(still)) references.push_back(localReference(call.self, module));
  return giveList(references, count, list);
}

Outcome<> getNamedModule(Call call, Handle loader, std::string_view package, jobject& result) {
  if (loader && !loader->klass()->isSubtypeOf(classes.ClassLoader)) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  result = localReference(call.self, modules::namedModuleObjectOf(Loader::of(loader.get()), package));
  return {};
}

// Calls a method of the JDK's class Modules, which updates both its own view of the modules and the VM's.
Outcome<> changeModule(Thread& self, std::string_view name, std::string_view descriptor, Arguments arguments) {
  Result<Class*> helper = library::bootClass(self, "jdk/internal/module/Modules");
  if (helper && callStatic(self, helper.value(), name, descriptor, arguments)) return {};
  return pendingExceptionIs(self, Error::IllegalArgument) ? JVMTI_ERROR_ILLEGAL_ARGUMENT : JVMTI_ERROR_INTERNAL;
}

Outcome<> addReads(Call call, Handle from, Handle to) {
  MOKA_TRY(requireModule(from));
  MOKA_TRY(requireModule(to));
  KeepPendingException kept(call.self);
  return changeModule(call.self, "addReads", "(Ljava/lang/Module;Ljava/lang/Module;)V", {from, to});
}

template <bool kOpens>
Outcome<> addExports(Call call, Handle from, std::string_view package, Handle to) {
  MOKA_TRY(requireModule(from));
  MOKA_TRY(requireModule(to));
  KeepPendingException kept(call.self);
  Result<Handle> name = newString(call.self, package);
  if (!name) return JVMTI_ERROR_OUT_OF_MEMORY;
  return changeModule(call.self, kOpens ? "addOpens" : "addExports",
                      "(Ljava/lang/Module;Ljava/lang/String;Ljava/lang/Module;)V", {from, name.value(), to});
}

Outcome<> addUses(Call call, Handle module, Handle service) {
  MOKA_TRY(requireModule(module));
  MOKA_TRY(requireClass(service));
  KeepPendingException kept(call.self);
  return changeModule(call.self, "addUses", "(Ljava/lang/Module;Ljava/lang/Class;)V", {module, service});
}

Outcome<> addProvides(Call call, Handle module, Handle service, Handle provider) {
  MOKA_TRY(requireModule(module));
  MOKA_TRY(requireClass(service));
  MOKA_TRY(requireClass(provider));
  KeepPendingException kept(call.self);
  return changeModule(call.self, "addProvides", "(Ljava/lang/Module;Ljava/lang/Class;Ljava/lang/Class;)V",
                      {module, service, provider});
}

Outcome<> isModifiable(Call /*call*/, Handle module, jboolean& result) {
  MOKA_TRY(requireModule(module));
  result = true;
  return {};
}

// Once the VM runs, only a jar may be added.
Outcome<> addToBootSearch(Environment& /*env*/, std::string_view path) {
  if (phase == JVMTI_PHASE_LIVE)
    return boot_image::appendJar(std::string(path)) ? Outcome<>() : JVMTI_ERROR_ILLEGAL_ARGUMENT;
  library::appendBootClassPath(path);
  return {};
}

Result<void> appendToSystemLoader(Thread& self, std::string_view path) {
  Handle loader =
      MOKA_TRY(callStatic(self, classes.ClassLoader, "getSystemClassLoader", "()Ljava/lang/ClassLoader;")).asHandle();
  Method* append = lookupMethod(loader->klass(), "appendToClassPathForInstrumentation", "(Ljava/lang/String;)V");
  if (append == nullptr) return raise(self, Error::NoSuchMethod);
  Handle text = MOKA_TRY(newString(self, path));
  MOKA_TRY(callMethod(self, append, {loader, text}));
  return {};
}

Outcome<> addToSystemSearch(Environment& /*env*/, std::string_view path) {
  if (phase == JVMTI_PHASE_ONLOAD) {
    std::string& classPath = library::settings().properties["java.class.path"];
    classPath.append(classPath.empty() ? "" : ":").append(path);
    return {};
  }
  Thread* self = Thread::current();
  if (self == nullptr) return JVMTI_ERROR_UNATTACHED_THREAD;
  if (!boot_image::isJar(std::string(path))) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  RunningScope running(*self);
  KeepPendingException kept(*self);
  if (appendToSystemLoader(*self, path)) return {};
  return pendingExceptionIs(*self, Error::NoSuchMethod) ? JVMTI_ERROR_CLASS_LOADER_UNSUPPORTED : JVMTI_ERROR_INTERNAL;
}

const Subscription kFunctions(tableIsBeingFilled, [](FunctionTable& table) {
  fill<getAllModules>(table.GetAllModules);
  fill<getNamedModule>(table.GetNamedModule);
  fill<addReads>(table.AddModuleReads);
  fill<addExports<false>>(table.AddModuleExports);
  fill<addExports<true>>(table.AddModuleOpens);
  fill<addUses>(table.AddModuleUses);
  fill<addProvides>(table.AddModuleProvides);
  fill<isModifiable>(table.IsModifiableModule);
  fill<addToBootSearch, kOnLoadOrLive>(table.AddToBootstrapClassLoaderSearch);
  fill<addToSystemSearch, kOnLoadOrLive>(table.AddToSystemClassLoaderSearch);
});

}  // namespace
}  // namespace moka::jvmti
