// Calls from the VM into Java. The receiver is the first argument, and a long or double is one Value.
#pragma once

#include <initializer_list>
#include <span>

#include "runtime/base/result.h"
#include "runtime/object/method.h"

namespace moka {

using Arguments = std::initializer_list<Value>;

// Calls exactly this method, without virtual dispatch. Its class must be linked.
Result<Value> callMethod(Thread& self, Method* method, std::span<const Value> arguments);
// Calls the method that the receiver's class selects. The receiver must not be null.
Result<Value> callVirtual(Thread& self, Method* method, std::span<const Value> arguments);

inline Result<Value> callMethod(Thread& self, Method* method, Arguments arguments) {
  return callMethod(self, method, std::span(arguments.begin(), arguments.size()));
}

// These find a method or constructor by name, and call it. They are for methods that the JDK is known to have.
// callStatic() and construct() initialise the class first.
Result<Value> callStatic(Thread& self, Class* klass, std::string_view name, std::string_view descriptor,
                         Arguments arguments = {});
Result<Value> callVirtual(Thread& self, std::string_view name, std::string_view descriptor, Arguments arguments);
Result<Handle> construct(Thread& self, Class* klass, std::string_view descriptor, Arguments arguments = {});

}  // namespace moka
