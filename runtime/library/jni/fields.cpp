// The JNI functions that find, read and write fields.
#include "runtime/exec/debugging/events.h"
#include "runtime/heap/values.h"
#include "runtime/library/jni/jni_support.h"
#include "runtime/link/resolution.h"

namespace moka::jni {
namespace {

// Searches a class and its supertypes for a static field, or for an instance field. Unlike resolution, it skips a field
// of the other kind and searches on.
Field* lookupOfKind(Class* klass, std::string_view name, std::string_view descriptor, bool isStatic) {
  for (; klass != nullptr; klass = klass->super) {
    Field* own = klass->findField(name, descriptor);
    if (own != nullptr && own->isStatic() == isStatic) return own;
    for (Class* interface : klass->interfaces) {
      if (Field* constant = isStatic ? lookupField(interface, name, descriptor) : nullptr) return constant;
    }
  }
  return nullptr;
}

template <bool IsStatic>
Result<Field*> getFieldId(Thread& self, Class* klass, std::string_view name, std::string_view descriptor) {
  Field* field = nullptr;
  if (!klass->isPrimitive() && !klass->isArray()) {
    MOKA_TRY(ensureInitialized(self, klass));
    field = lookupOfKind(klass, name, descriptor, IsStatic);
  }
  if (field == nullptr && IsStatic) return raiseMessage(self, Error::NoSuchField, name);
  if (field == nullptr) return raise(self, Error::NoSuchField, "{}.{} {}", klass->externalName(), name, descriptor);
  if (IsStatic) MOKA_TRY(ensureInitialized(self, field->holder));
  return field;
}

// Tells a debugger that watches fields. `written` is Void for a read.
void report(Thread& self, Handle object, Field* field, Value written) {
  if (debugging::events::fieldUsed.hasListeners()) [[unlikely]]
    debugging::events::fieldUsed.announce(self, *field, field->isStatic() ? Handle() : object, written);
}

Value get(Thread& self, Handle object, Field* field) {
  report(self, object, field, Value());
  Value value = loadValue(self, object.get(), field->offset, field->type);
  if (field->isVolatile()) std::atomic_thread_fence(std::memory_order_acquire);
  return value;
}

void set(Thread& self, Handle object, Field* field, Value value) {
  report(self, object, field, value);
  if (field->isVolatile()) std::atomic_thread_fence(std::memory_order_release);
  storeValue(object.get(), field->offset, field->type, value);
  if (field->isVolatile()) std::atomic_thread_fence(std::memory_order_seq_cst);
}

Value getStatic(Thread& self, Unused /*klass*/, Field* field) { return get(self, field->holder->mirror(), field); }

void setStatic(Thread& self, Unused /*klass*/, Field* field, Value value) {
  set(self, field->holder->mirror(), field, value);
}

}  // namespace

void addFieldFunctions(JNINativeInterface_& table) {
  fill<getFieldId<false>>(table.GetFieldID);
  fill<getFieldId<true>>(table.GetStaticFieldID);
#define X(Type)                                  \
  fill<get>(table.Get##Type##Field);             \
  fill<set>(table.Set##Type##Field);             \
  fill<getStatic>(table.GetStatic##Type##Field); \
  fill<setStatic>(table.SetStatic##Type##Field);
  MOKA_JNI_PRIMITIVES(X)
  X(Object)
#undef X
}

}  // namespace moka::jni
