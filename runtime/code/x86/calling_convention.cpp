#include "runtime/code/x86/calling_convention.h"

#include "runtime/bytecode/descriptor.h"
#include "runtime/object/method.h"

namespace moka {

std::vector<ArgumentLocation> argumentLocations(const Method& method) {
  std::vector<ArgumentLocation> locations;
  size_t integers = 0;
  int floats = 0;
  int onStack = 0;
  auto add = [&](BasicType type) {
    if (isFloating(type) ? floats == kFloatArgumentCount : integers == std::size(kIntegerArgumentRegisters)) {
      locations.push_back({type, true, onStack++});
    } else {
      locations.push_back(
          {type, false, isFloating(type) ? kFirstFloatRegister + floats++ : kIntegerArgumentRegisters[integers++]});
    }
  };
  if (!method.isStatic()) add(BasicType::Reference);
  for (std::string_view parameter : MethodDescriptor(method.descriptor)) add(stackType(basicTypeOf(parameter[0])));
  return locations;
}

}  // namespace moka
