#include "runtime/library/support.h"

#include <algorithm>

#include "runtime/bytecode/constant_pool.h"
#include "runtime/heap/values.h"
#include "runtime/link/loader.h"

namespace moka::library {

Result<Class*> bootClass(Thread& self, std::string_view name) {
  Class* klass = MOKA_TRY(loadClass(self, Loader::boot(), name));
  MOKA_TRY(ensureInitialized(self, klass));
  return klass;
}

Result<Handle> newBootInstance(Thread& self, std::string_view className) {
  return newInstance(self, MOKA_TRY(bootClass(self, className)));
}

Result<Handle> allocateInstance(Thread& self, Class* klass) {
  if (klass == nullptr) return raise(self, Error::NullPointer);
  if (klass->isPrimitive()) return raise(self, Error::InstantiationException);
  if (klass->isAbstract() || klass->isInterface() || klass->isArray()) {
    return raiseMessage(self, Error::InstantiationException, klass->externalName());
  }
  if (klass == classes.Class) {
    return raiseMessage(self, MOKA_TRY(bootClass(self, "java/lang/IllegalAccessException")), klass->externalName());
  }
  MOKA_TRY(ensureInitialized(self, klass));
  return newInstance(self, klass);
}

Value getField(Thread& self, Handle object, Class* holder, std::string_view name) {
  const Field& field = requiredField(holder, name);
  return loadValue(self, object.get(), field.offset, field.type);
}

void setField(Handle object, Class* holder, std::string_view name, Value value) {
  const Field& field = requiredField(holder, name);
  storeValue(object.get(), field.offset, field.type, value);
}

Result<Handle> newArrayFrom(Thread& self, Class* element, const std::vector<Handle>& items) {
  Handle array = MOKA_TRY(newArrayOf(self, element, static_cast<int32_t>(items.size())));
  int32_t index = 0;
  for (Handle item : items) setElement(array, index++, item);
  return array;
}

Result<Handle> newClassArray(Thread& self, const std::vector<Class*>& items) {
  Handle array = MOKA_TRY(newArrayOf(self, classes.Class, static_cast<int32_t>(items.size())));
  int32_t index = 0;
  for (Class* item : items) setElement(array, index++, item->mirror());
  return array;
}

Result<Handle> newStringArray(Thread& self, const std::vector<std::string>& items) {
  Handle array = MOKA_TRY(newArrayOf(self, classes.String, static_cast<int32_t>(items.size())));
  int32_t index = 0;
  for (const std::string& item : items) {
    HandleScope scope(self);
    setElement(array, index++, MOKA_TRY(newString(self, item)));
  }
  return array;
}

Result<Handle> attributeText(Thread& self, const ClassVersion& version, Bytes attribute) {
  int index = ByteReader(attribute).u2();
  if (index == 0 || version.pool->tag(index) != PoolTag::Utf8) return Handle();
  return internString(self, version.pool->utf8(index));
}

std::string textOf(Handle string) { return string ? toUtf8(string.get()) : std::string(); }

std::string internalNameOf(Handle string) {
  std::string name = textOf(string);
  std::replace(name.begin(), name.end(), '.', '/');
  return name;
}

Thrown raiseUnsupported(Thread& self, std::string_view feature) {
  return raise(self, Error::UnsupportedOperation, "Moka does not support {}", feature);
}

}  // namespace moka::library
