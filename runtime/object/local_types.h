// Finds the type of value that each local variable holds before each bytecode, so that a debugger can show it even
// after the method has read it for the last time.
#pragma once

#include <vector>

#include "runtime/object/method.h"

namespace moka {

// Whether locals stay alive for as long as a debugger could ask for them. It is set before any Java code runs.
inline bool keepsLocalsForDebugger = false;

// The types of a method's arguments, by slot. The second slot of a long or a double is Void.
std::vector<BasicType> argumentTypesOf(const Method& method);

// A row of a LocalVariableTable or a LocalVariableTypeTable. The name and the type are indices into the pool.
struct LocalVariable {
  uint16_t start;
  uint16_t length;
  uint16_t name;
  uint16_t type;
  uint16_t slot;

  bool covers(int bci) const { return start <= bci && bci < start + length; }
};

std::vector<LocalVariable> localVariablesOf(const Method& method, std::string_view tableName = "LocalVariableTable");

class LocalTypes {
 public:
  // The method's code must be well formed.
  explicit LocalTypes(const Method& method);

  // The type that the local has on every path to `bci`, as on the operand stack. Void if there is no one such type.
  BasicType at(int bci, int local) const { return types_.empty() ? BasicType::Void : types_[indexOf(bci, local)]; }

  // The same, but Void unless the local is an argument or in scope. Without a table of variables, all are in scope.
  BasicType visibleAt(int bci, int local) const {
    return !types_.empty() && isVisible_[indexOf(bci, local)] ? at(bci, local) : BasicType::Void;
  }

 private:
  size_t indexOf(int bci, int local) const { return static_cast<size_t>(bci) * method_.maxLocals + local; }
  void findTypes();
  void findScopes();

  const Method& method_;
  std::vector<BasicType> types_;  // Empty if the method is too large.
  std::vector<bool> isVisible_;
};

}  // namespace moka
