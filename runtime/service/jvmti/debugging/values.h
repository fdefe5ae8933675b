// Checks and converts the values that pass between a debugger and Java code.
#pragma once

#include <jni.h>
#include <algorithm>

#include "runtime/library/native_entry.h"

namespace moka::jvmti {

// Whether an instance of the class may be stored where a descriptor names the type. It compares names, because
// resolving the descriptor could run a class loader.
inline bool fitsDescriptor(const Class& klass, std::string_view descriptor) {
  if (klass.isArray() && descriptor.starts_with('[')) return fitsDescriptor(*klass.element, descriptor.substr(1));
  auto isNamed = [&](const Class* type) { return type->descriptor() == descriptor; };
  for (const Class* type = &klass; type != nullptr; type = type->super) {
    if (isNamed(type)) return true;
  }
  return std::ranges::any_of(klass.hashedSupertypes, isNamed);
}

// A reference becomes a local one.
inline jvalue toJvalue(Thread& self, Value value) {
  jvalue converted{.j = value.asLong()};
  if (value.type() == BasicType::Reference) converted.l = jni::newLocalReference(self, value.asHandle().get());
  return converted;
}

}  // namespace moka::jvmti
