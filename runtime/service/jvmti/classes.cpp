// What agents can ask about classes and their fields.
#include "runtime/bytecode/constant_pool.h"
#include "runtime/library/members.h"
#include "runtime/link/loader.h"
#include "runtime/object/well_known.h"
#include "runtime/service/jvmti/attributes.h"
#include "runtime/service/jvmti/function_table.h"

namespace moka::jvmti {
namespace {

Outcome<> giveClasses(Thread& self, const std::vector<Class*>& classes, jint& count, jclass*& list) {
  std::vector<jclass> references;
  for (Class* klass : classes) {
    if (!klass->isPrimitive()) references.push_back(localReference<jclass>(self, klass));
  }
  return giveList(references, count, list);
}

Outcome<> getLoadedClasses(Call call, jint& count, jclass*& list) {
  NoSafepointScope still;
  return giveClasses(call.self, ClassGroup::allClasses(still), count, list);
}

// The classes that the loader finds by name, and the arrays of them. Every loader finds the arrays of primitives.
Outcome<> getLoaderClasses(Call call, Handle loader, jint& count, jclass*& list) {
  if (loader && !loader->klass()->isSubtypeOf(classes.ClassLoader)) return JVMTI_ERROR_INVALID_OBJECT;
  NoSafepointScope still;
  std::vector<Class*> found = Loader::of(loader.get()).namedClasses(still);
  for (Class* primitive : classes.primitives) {
    if (primitive != nullptr) found.push_back(primitive);
  }
  for (size_t i = 0; i < found.size(); i++) {
    if (Class* array = found[i]->arrayClass) found.push_back(array);
  }
  return giveClasses(call.self, found, count, list);
}

Outcome<> getSignature(Call /*call*/, Class& klass, char** signature, char** generic) {
  AgentMemory memory;
  if (signature != nullptr) *signature = memory.copy(klass.descriptor());
  ClassVersion* version = klass.current;
  if (generic != nullptr)
    *generic = version != nullptr ? copyOfText(memory, *version, version->attribute("Signature")) : nullptr;
  return memory.handOver();
}

Outcome<> getStatus(Call /*call*/, Class& klass, jint& status) {
  status = klass.isPrimitive() ? JVMTI_CLASS_STATUS_PRIMITIVE : klass.isArray() ? JVMTI_CLASS_STATUS_ARRAY : 0;
  if (status != 0) return {};
  if (klass.isLinked()) status |= JVMTI_CLASS_STATUS_VERIFIED | JVMTI_CLASS_STATUS_PREPARED;
  if (klass.isInitialized()) status |= JVMTI_CLASS_STATUS_INITIALIZED;
  if (klass.state == ClassState::Failed) status |= JVMTI_CLASS_STATUS_ERROR;
  return {};
}

// The class file that the class has now. An array or a primitive type has none.
Outcome<ClassVersion*> versionOf(Class& klass) {
  if (klass.current == nullptr) return JVMTI_ERROR_ABSENT_INFORMATION;
  return klass.current.get();
}

Outcome<> getSourceFileName(Call /*call*/, Class& klass, char*& name) {
  ClassVersion* version = MOKA_TRY(versionOf(klass));
  AgentMemory memory;
  name = copyOfText(memory, *version, version->attribute("SourceFile"));
  MOKA_TRY(memory.handOver());
  return name == nullptr ? JVMTI_ERROR_ABSENT_INFORMATION : Outcome<>();
}

Outcome<> getSourceDebugExtension(Call /*call*/, Class& klass, char*& text) {
  Bytes attribute = MOKA_TRY(versionOf(klass))->attribute("SourceDebugExtension");
  if (attribute.data() == nullptr) return JVMTI_ERROR_ABSENT_INFORMATION;
  return giveText({reinterpret_cast<const char*>(attribute.data()), attribute.size()}, text);
}

Outcome<> getVersionNumbers(Call /*call*/, Class& klass, jint& minor, jint& major) {
  ClassVersion* version = MOKA_TRY(versionOf(klass));
  minor = version->minorVersion;
  major = version->pool->majorVersion;
  return {};
}

Outcome<> getConstantPool(Call /*call*/, Class& klass, jint& count, jint& byteCount, unsigned char*& bytes) {
  ClassVersion* version = MOKA_TRY(versionOf(klass));
  count = version->pool->size();
  byteCount = static_cast<jint>(version->pool->bytes.size());
  return giveItems(version->pool->bytes, bytes);
}

// Unlike Class.getModifiers(), these keep ACC_SUPER.
Outcome<> getModifiers(Call /*call*/, Class& klass, jint& modifiers) {
  modifiers = klass.modifiers | (klass.current != nullptr ? klass.flags & access::kSuper : 0);
  return {};
}

Outcome<> requirePrepared(Class& klass) { return klass.isLinked() ? Outcome<>() : JVMTI_ERROR_CLASS_NOT_PREPARED; }

Outcome<> getMethods(Call /*call*/, Class& klass, jint& count, jmethodID*& list) {
  MOKA_TRY(requirePrepared(klass));
  std::vector<jmethodID> ids;
  for (Method* method : declaredMethodsOf(klass)) ids.push_back(idOf(method->current()));
  return giveList(ids, count, list);
}

Outcome<> getFields(Call /*call*/, Class& klass, jint& count, jfieldID*& list) {
  MOKA_TRY(requirePrepared(klass));
  std::vector<jfieldID> ids;
  for (Field& field : klass.fields) {
    if (!field.isInjected) ids.push_back(reinterpret_cast<jfieldID>(&field));
  }
  return giveList(ids, count, list);
}

Outcome<> getInterfaces(Call call, Class& klass, jint& count, jclass*& list) {
  MOKA_TRY(requirePrepared(klass));
  std::span<Class*> declared = klass.isArray() ? std::span<Class*>() : klass.interfaces;
  return giveClasses(call.self, {declared.begin(), declared.end()}, count, list);
}

template <bool (Class::*kTest)() const>
Outcome<> testClass(Call /*call*/, Class& klass, jboolean& result) {
  result = (klass.*kTest)();
  return {};
}

Outcome<> getLoader(Call call, Class& klass, jobject& loader) {
  loader = localReference(call.self, klass.loader->object());
  return {};
}

Outcome<> getFieldName(Call /*call*/, Class& /*klass*/, Field& field, char** name, char** signature, char** generic) {
  AgentMemory memory;
  if (name != nullptr) *name = memory.copy(field.name);
  if (signature != nullptr) *signature = memory.copy(field.descriptor);
  const ClassVersion& version = *field.holder->current;
  if (generic != nullptr)
    *generic = copyOfText(memory, version, version.attributesOf(field).find(*version.pool, "Signature"));
  return memory.handOver();
}

Outcome<> getFieldClass(Call call, Class& /*klass*/, Field& field, jclass& holder) {
  holder = localReference<jclass>(call.self, field.holder.get());
  return {};
}

Outcome<> getFieldModifiers(Call /*call*/, Class& /*klass*/, Field& field, jint& modifiers) {
  modifiers = field.flags & library::kFieldModifiers;
  return {};
}

Outcome<> isFieldSynthetic(Call /*call*/, Class& /*klass*/, Field& field, jboolean& result) {
  result = isSynthetic(field.flags, field.attributes.find(*field.holder->pool, "Synthetic"));
  return {};
}

const Subscription kFunctions(tableIsBeingFilled, [](FunctionTable& table) {
  using enum Capability;
  table.offer(GetSourceFileName, GetSourceDebugExtension, GetConstantPool, GetSyntheticAttribute,
              MaintainOriginalMethodOrder);
  fill<getLoadedClasses>(table.GetLoadedClasses);
  fill<getLoaderClasses>(table.GetClassLoaderClasses);
  fill<getSignature, kStartOrLive>(table.GetClassSignature);
  fill<getStatus, kStartOrLive>(table.GetClassStatus);
  fill<getSourceFileName, kStartOrLive, GetSourceFileName>(table.GetSourceFileName);
  fill<getSourceDebugExtension, kStartOrLive, GetSourceDebugExtension>(table.GetSourceDebugExtension);
  fill<getVersionNumbers, kStartOrLive>(table.GetClassVersionNumbers);
  fill<getConstantPool, kStartOrLive, GetConstantPool>(table.GetConstantPool);
  fill<getModifiers, kStartOrLive>(table.GetClassModifiers);
  fill<getMethods, kStartOrLive>(table.GetClassMethods);
  fill<getFields, kStartOrLive>(table.GetClassFields);
  fill<getInterfaces, kStartOrLive>(table.GetImplementedInterfaces);
  fill<testClass<&Class::isInterface>, kStartOrLive>(table.IsInterface);
  fill<testClass<&Class::isArray>, kStartOrLive>(table.IsArrayClass);
  fill<getLoader, kStartOrLive>(table.GetClassLoader);
  fill<getFieldName, kStartOrLive>(table.GetFieldName);
  fill<getFieldClass, kStartOrLive>(table.GetFieldDeclaringClass);
  fill<getFieldModifiers, kStartOrLive>(table.GetFieldModifiers);
  fill<isFieldSynthetic, kStartOrLive, GetSyntheticAttribute>(table.IsFieldSynthetic);
});

}  // namespace
}  // namespace moka::jvmti
