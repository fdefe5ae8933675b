#include "runtime/link/java_calls.h"

#include <alloca.h>

#include "runtime/base/rules.h"
#include "runtime/base/x86/float_mode.h"
#include "runtime/code/dispatch_tables.h"
#include "runtime/code/stubs.h"
#include "runtime/heap/allocation.h"
#include "runtime/link/errors.h"
#include "runtime/link/initialization.h"
#include "runtime/object/well_known.h"

namespace moka {

Result<Value> callMethod(Thread& self, Method* method, std::span<const Value> arguments) {
  if (self.isQuiet) return Thrown{};
  possibleSafepoint();
  self.pendingException = nullptr;  // Native code often calls a method of the pending exception, such as getMessage.
  auto* slots = static_cast<Slot*>(alloca((method->argumentSlots + 1) * sizeof(Slot)));
  Slot* first = slots + method->argumentSlots;
  int used = 0;
  for (const Value& argument : arguments) {
    MOKA_CHECK(used < method->argumentSlots);
    first[-used] = argument.asSlot();
    used += slotCount(argument.type());
  }
  MOKA_CHECK(used == method->argumentSlots);

  JavaFloatScope floatMode;
  JavaResult result = stubs.callJava(&self, method, first);
  if (self.hasException()) return Thrown{};
  if (method->returnType == BasicType::Reference) return Value(self.handle(reinterpret_cast<Object*>(result.integer)));
  return Value::primitive(method->returnType,
                          isFloating(method->returnType) ? std::bit_cast<uint64_t>(result.floating) : result.integer);
}

Result<Value> callVirtual(Thread& self, Method* method, std::span<const Value> arguments) {
  Class* receiver = arguments[0].asHandle()->klass();
  Method* target = selectMethod(receiver, method);
  if (target == nullptr) return raiseNotImplemented(self, receiver, method->holder);
  return callMethod(self, target, arguments);
}

Result<Value> callStatic(Thread& self, Class* klass, std::string_view name, std::string_view descriptor,
                         Arguments arguments) {
  MOKA_TRY(ensureInitialized(self, klass));
  return callMethod(self, requiredMethod(klass, name, descriptor), arguments);
}

Result<Value> callVirtual(Thread& self, std::string_view name, std::string_view descriptor, Arguments arguments) {
  return callMethod(self, requiredMethod(arguments.begin()->asHandle()->klass(), name, descriptor), arguments);
}

Result<Handle> construct(Thread& self, Class* klass, std::string_view descriptor, Arguments arguments) {
  MOKA_TRY(ensureInitialized(self, klass));
  Method* constructor = klass->findMethod("<init>", descriptor);
  if (constructor == nullptr) return raise(self, Error::NoSuchMethod, "{}.<init>{}", klass->externalName(), descriptor);
  Handle object = MOKA_TRY(newInstance(self, klass));
  std::vector<Value> all;
  all.reserve(1 + arguments.size());
  all.emplace_back(object);
  all.insert(all.end(), arguments);
  MOKA_TRY(callMethod(self, constructor, all));
  return object;
}

}  // namespace moka
