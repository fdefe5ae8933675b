// The hook by which agents change class files, and the functions that redefine loaded classes.
#include "runtime/link/redefinition.h"

#include "runtime/library/support.h"
#include "runtime/link/class_file_hook.h"
#include "runtime/link/derivation.h"
#include "runtime/link/modules.h"
#include "runtime/service/jvmti/events.h"

namespace moka::jvmti {
namespace {

// Calls the hooks of the agents that can retransform, or of those that cannot. Each gets what the one before has left.
void runHooks(Thread& self, OfferedClassFile& file, bool ofRetransformers) {
  std::string name(file.name);
  for (Environment* env = Environment::first(); env != nullptr; env = env->next) {
    if (env->isRetransformer != ofRetransformers) continue;
    Bytes given = file.result();
    jint size = 0;
    unsigned char* changed = nullptr;
    postTo<jvmtiEventClassFileLoadHook>(*env, self, JVMTI_EVENT_CLASS_FILE_LOAD_HOOK, jni::envOf(self), file.redefined,
                                        file.loader.object(), name.empty() ? nullptr : name.c_str(),
                                        file.protectionDomain, static_cast<jint>(given.size()), given.data(), &size,
                                        &changed);
    if (changed == nullptr) continue;
    std::vector<uint8_t>& kept = ofRetransformers ? file.afterAllAgents : file.afterFirstAgents;
    kept.assign(changed, changed + std::max(size, 0));
    if (kept.empty()) kept.push_back(0);  // An empty file is malformed too, but here it would mean no change.
    std::free(changed);
  }
}

// The code that an agent adds to a class of a named module usually calls the agent's own classes. So the JDK lets such
// a module read the unnamed modules of the boot loader and the system loader.
void letModuleReadAgent(Thread& self, const OfferedClassFile& file) {
  KeepPendingException kept(self);
  Handle module = self.handle(modules::namedModuleObjectOf(file.loader, packageNameOf(file.name)));
  if (!module || !modules::noteTransformed(*modules::of(module.get()))) return;
  if (Result<Class*> helper = library::bootClass(self, "jdk/internal/module/Modules")) {
    static_cast<void>(callStatic(self, helper.value(), "transformedByAgent", "(Ljava/lang/Module;)V", {module}));
  }
}

void offerToAgents(Thread& self, OfferedClassFile& file) {
  if (!isWanted(JVMTI_EVENT_CLASS_FILE_LOAD_HOOK)) return;
  if (!file.isRetransformation) runHooks(self, file, false);
  runHooks(self, file, true);
  if (file.isChanged() && phase == JVMTI_PHASE_LIVE) letModuleReadAgent(self, file);
}

jvmtiError errorOf(RedefinitionFault fault) {
  using enum RedefinitionFault;
  switch (fault) {
    case Unmodifiable: return JVMTI_ERROR_UNMODIFIABLE_CLASS;
    case OutOfMemory: return JVMTI_ERROR_OUT_OF_MEMORY;
    case BadFormat: return JVMTI_ERROR_INVALID_CLASS_FORMAT;
    case UnsupportedVersion: return JVMTI_ERROR_UNSUPPORTED_VERSION;
    case NamesDiffer: return JVMTI_ERROR_NAMES_DONT_MATCH;
    case FailsVerification: return JVMTI_ERROR_FAILS_VERIFICATION;
    case HierarchyChanged: return JVMTI_ERROR_UNSUPPORTED_REDEFINITION_HIERARCHY_CHANGED;
    case ClassModifiersChanged: return JVMTI_ERROR_UNSUPPORTED_REDEFINITION_CLASS_MODIFIERS_CHANGED;
    case AttributeChanged: return JVMTI_ERROR_UNSUPPORTED_REDEFINITION_CLASS_ATTRIBUTE_CHANGED;
    case FieldsChanged: return JVMTI_ERROR_UNSUPPORTED_REDEFINITION_SCHEMA_CHANGED;
    case MethodAdded: return JVMTI_ERROR_UNSUPPORTED_REDEFINITION_METHOD_ADDED;
    case MethodDeleted: return JVMTI_ERROR_UNSUPPORTED_REDEFINITION_METHOD_DELETED;
    case MethodModifiersChanged: return JVMTI_ERROR_UNSUPPORTED_REDEFINITION_METHOD_MODIFIERS_CHANGED;
  }
  MOKA_UNREACHABLE();
}

Outcome<> redefineAll(Thread& self, const std::vector<Redefinition>& redefinitions) {
  KeepPendingException kept(self);
  for (const Redefinition& each : redefinitions) {
    if (each.klass == nullptr) return JVMTI_ERROR_INVALID_CLASS;
  }
  Result<void, RedefinitionFault> outcome = redefineClasses(self, redefinitions);
  return outcome ? Outcome<>() : errorOf(outcome.error());
}

Outcome<> redefine(Call call, jint count, const jvmtiClassDefinition& first) {
  if (count < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  HandleScope scope(call.self);
  std::vector<Redefinition> redefinitions;
  for (const jvmtiClassDefinition& given : std::span(&first, count)) {
    if (given.class_bytes == nullptr) return JVMTI_ERROR_NULL_POINTER;
    if (given.class_byte_count <= 0) return JVMTI_ERROR_INVALID_CLASS_FORMAT;
    redefinitions.push_back(
        {classOrNull(jni::handleOf(given.klass)), Bytes(given.class_bytes, given.class_byte_count)});
  }
  return redefineAll(call.self, redefinitions);
}

Outcome<> retransform(Call call, jint count, const jclass& first) {
  if (count < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  HandleScope scope(call.self);
  std::vector<Redefinition> redefinitions;
  for (jclass given : std::span(&first, count)) redefinitions.push_back({classOrNull(jni::handleOf(given)), {}});
  return redefineAll(call.self, redefinitions);
}

Outcome<> isModifiableClass(Call /*call*/, Class& klass, jboolean& result) {
  result = isModifiable(klass);
  return {};
}

const Subscription kFunctions(tableIsBeingFilled, [](FunctionTable& table) {
  using enum Capability;
  table.offer(RedefineClasses, RedefineAnyClass, RetransformClasses, RetransformAnyClass, AllClassHookEvents);
  fill<redefine, kLive, RedefineClasses>(table.RedefineClasses);
  fill<retransform, kLive, RetransformClasses>(table.RetransformClasses);
  fill<isModifiableClass, kStartOrLive>(table.IsModifiableClass);
  classFileOffered.listen(offerToAgents);
});

}  // namespace
}  // namespace moka::jvmti
