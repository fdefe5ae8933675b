// Lists a method's bytecode as text, one line for each instruction, for the report.
#pragma once

#include <string>
#include <vector>

#include "runtime/object/method.h"

namespace moka::jit::workbench {

struct BytecodeLine {
  int bci;
  int sourceLine;  // Negative if unknown.
  std::string text;
};

std::vector<BytecodeLine> listBytecode(const Method& method);

}  // namespace moka::jit::workbench
