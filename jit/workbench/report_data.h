// The data that a report is made from. It holds no pointer to a Class or Method, since classes may be unloaded before
// the page is written.
#pragma once

#include <memory>
#include <optional>

#include "jit/policy/code_listing.h"
#include "jit/workbench/bytecode_listing.h"
#include "jit/workbench/pass_history.h"
#include "jit/workbench/sampler.h"

namespace moka::jit::workbench::report {

using MethodId = uint32_t;  // An index into Data::methods.

struct MethodData {
  std::string name;
  std::string descriptor;
  int bytecodeBytes;
  std::vector<BytecodeLine> bytecode;  // Filled in only if a dump needs it.
};

struct Place {
  MethodId method;
  int bci;
  int line;
  PositionId position;
};

struct Call {
  Place place;
  int depth;
  MethodId callee;
  bool isInlined;
  const char* reason;
};

struct Allocation {
  Place place;
  AllocationFate fate;
};

struct Dump {
  struct Position {
    MethodId method;
    int bci;
    PositionId caller;
  };

  std::vector<Position> positions;
  std::unique_ptr<PassHistory> history;
  std::vector<ListingLine> llvmLines;
  std::optional<CodeCopy> code;
  size_t bytes = 0;
};

struct CompilationData {
  int id;
  int level;
  MethodId method;
  std::vector<Call> calls;
  std::vector<Allocation> allocations;
  std::unique_ptr<Dump> dump;
};

struct Data {
  std::vector<MethodData> methods;
  std::vector<CompilationData> compilations;
  std::string events;  // JSON objects, with commas between them.
  size_t lostEvents = 0;
};

// Returns the HTML page for the data. It is defined in report_page.cpp.
std::string pageFor(const Data& data, const sampler::Samples& samples);

}  // namespace moka::jit::workbench::report
