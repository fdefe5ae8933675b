#include "runtime/service/commands/java_access.h"

#include "runtime/library/support.h"

namespace moka::commands {
namespace {

Result<std::string> callSerializer(Thread& self, std::string_view method) {
  Class* support = MOKA_TRY(library::bootClass(self, "jdk/internal/vm/VMSupport"));
  Handle bytes = MOKA_TRY(callStatic(self, support, method, "()[B")).asHandle();
  return std::string(bytes->elements<char>(), bytes->length());
}

Result<void> callLoadModule(Thread& self, std::string_view name) {
  Class* modules = MOKA_TRY(library::bootClass(self, "jdk/internal/module/Modules"));
  Handle text = MOKA_TRY(newString(self, name));
  MOKA_TRY(callStatic(self, modules, "loadModule", "(Ljava/lang/String;)Ljava/lang/Module;", {text}));
  return {};
}

}  // namespace

Checked<> checkMayRunJava(Thread& self) {
  if (self.javaThread != nullptr) return {};
  return Problem{"This needs room in the heap, which was full when the tool attached. Try again."};
}

Checked<std::string> storedSystemProperties(Thread& self) {
  MOKA_TRY(checkMayRunJava(self));
  return orProblem(callSerializer(self, "serializePropertiesToByteArray"));
}

Checked<std::string> storedAgentProperties(Thread& self) {
  MOKA_TRY(checkMayRunJava(self));
  return orProblem(callSerializer(self, "serializeAgentPropertiesToByteArray"));
}

Checked<> loadModule(Thread& self, std::string_view name) {
  MOKA_TRY(checkMayRunJava(self));
  return orProblem(callLoadModule(self, name));
}

}  // namespace moka::commands
