// The JNI functions for classes, reflection and the registration of native methods.
#include "runtime/code/frame.h"
#include "runtime/library/jni/jni_support.h"
#include "runtime/library/members.h"
#include "runtime/object/heap.h"

namespace moka::jni {
namespace {

// Returns the loader that FindClass searches: that of the calling native method's class, or in JNI_OnLoad that of the
// class which is loading the library. With no Java frame, it is the system class loader, or the boot loader for an
// agent that asks before that exists.
Result<Loader*> contextLoader(Thread& self) {
  JavaFrames frames(self);
  if (frames.atEnd()) {
    static const int32_t kSystemLoader = requiredOffset(classes.ClassLoader, "scl");
    return &Loader::of(heap::load(classes.ClassLoader->mirror().get(), kSystemLoader));
  }
  Class* caller = frames.method()->holder;
  if (caller->loader->isBoot() && caller->name == "jdk/internal/loader/NativeLibraries") {
    Handle from = MOKA_TRY(callStatic(self, caller, "getFromClass", "()Ljava/lang/Class;")).asHandle();
    if (from) caller = library::classOf(from);
  }
  return caller->loader;
}

Result<Class*> findInitializedClass(Thread& self, std::string_view name) {
  Loader* loader = MOKA_TRY(contextLoader(self));
  if (name.starts_with('L') && name.ends_with(';')) name = name.substr(1, name.size() - 2);
  Class* klass = MOKA_TRY(loadClass(self, *loader, name));
  MOKA_TRY(ensureInitialized(self, klass));
  return klass;
}

Result<Class*> define(Thread& self, std::string_view name, Handle loader, const jbyte* bytes, jsize length) {
  ClassDefinition definition;
  definition.bytes = Bytes(reinterpret_cast<const uint8_t*>(bytes), length);
  definition.expectedName = name;
  return defineClass(self, Loader::of(loader.get()), definition);
}

Class* getSuperclass(Thread& /*self*/, Class* klass) { return klass->reflectedSuper(); }
Class* getObjectClass(Thread& /*self*/, Handle object) { return object->klass(); }
bool isAssignable(Thread& /*self*/, Class* from, Class* to) { return library::isAssignable(from, to); }

Result<Object*> getModule(Thread& self, Handle mirror) {
  if (!mirror) return raiseMessage(self, Error::NullPointer, "class is null");
  if (mirror->klass()->kind != ClassKind::Mirror) return raiseMessage(self, Error::IllegalArgument, "not a class");
  return heap::load(mirror.get(), offsets.Class_module);
}

bool isInstanceOf(Thread& /*self*/, Handle object, Class* klass) {
  return !object || library::isAssignable(object->klass(), klass);
}

Result<Method*> fromReflectedMethod(Thread& self, Handle executable) {
  Method* method = library::methodOf(self, executable);
  MOKA_TRY(ensureInitialized(self, method->holder));
  return method;
}

Result<Field*> fromReflectedField(Thread& self, Handle reflected) {
  Field* field = library::fieldOf(self, reflected);
  MOKA_TRY(ensureInitialized(self, field->holder));
  return field;
}

Result<Handle> toReflectedMethod(Thread& self, Unused /*klass*/, Method* method, bool /*isStatic*/) {
  return library::reflect(self, *method);
}

Result<Handle> toReflectedField(Thread& self, Unused /*klass*/, Field* field, bool /*isStatic*/) {
  return library::reflect(self, *field);
}

jint registerNatives(Thread& self, Class* klass, const JNINativeMethod* natives, jint count) {
  for (const JNINativeMethod& native : std::span(natives, count)) {
    Method* method = nullptr;
    for (Class* holder = klass; holder != nullptr && method == nullptr; holder = holder->super) {
      method = holder->findMethod(native.name, native.signature);
    }
    if (method != nullptr) method = withNativePrefixes(method->current());
    if (method == nullptr || !method->isNative()) {
      raise(self, Error::NoSuchMethod, "Method '{}.{}{}' {}", klass->externalName(), native.name, native.signature,
            method == nullptr ? "name or signature does not match" : "is not declared as native");
      return JNI_ERR;
    }
    setNativeFunction(self, *method, native.fnPtr);
  }
  return JNI_OK;
}

jint unregisterNatives(Thread& /*self*/, Class* klass) {
  for (Method* method : declaredMethodsOf(*klass))
    method->current().jniFunction.store(nullptr, std::memory_order_release);
  return JNI_OK;
}

}  // namespace

void addClassFunctions(JNINativeInterface_& table) {
  fill<findInitializedClass>(table.FindClass);
  fill<define>(table.DefineClass);
  fill<getSuperclass>(table.GetSuperclass);
  fill<getObjectClass>(table.GetObjectClass);
  fill<getModule>(table.GetModule);
  fill<isAssignable>(table.IsAssignableFrom);
  fill<isInstanceOf>(table.IsInstanceOf);
  fill<fromReflectedMethod>(table.FromReflectedMethod);
  fill<fromReflectedField>(table.FromReflectedField);
  fill<toReflectedMethod>(table.ToReflectedMethod);
  fill<toReflectedField>(table.ToReflectedField);
  fill<registerNatives>(table.RegisterNatives);
  fill<unregisterNatives>(table.UnregisterNatives);
}

}  // namespace moka::jni
