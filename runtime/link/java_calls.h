// Calls from the VM into Java. The receiver is the first argument, and a long or double is one Value.
#pragma once

#include <initializer_list>
#include <span>

#include "runtime/base/result.h"
#include "runtime/object/method.h"

namespace moka {

using Arguments = std::initializer_list<Value>;

// Runs exactly this method, whose class is linked.
Result<Value> callMethod(Thread& self, Method* method, std::span<const Value> arguments);
// Selects by the receiver, which is not null.
Result<Value> callVirtual(Thread& self, Method* method, std::span<const Value> arguments);

inline Result<Value> callMethod(Thread& self, Method* method, Arguments arguments) {
  return callMethod(self, method, std::span(arguments.begin(), arguments.size()));
}

// By name, for methods that the JDK must have. The first and last initialise the class.
Result<Value> callStatic(Thread& self, Class* klass, std::string_view name, std::string_view descriptor,
                         Arguments arguments = {});
Result<Value> callVirtual(Thread& self, std::string_view name, std::string_view descriptor, Arguments arguments);
Result<Handle> construct(Thread& self, Class* klass, std::string_view descriptor, Arguments arguments = {});

}  // namespace moka
