// The data that a report is made from. It holds no pointer to a Class or Method, since classes may be unloaded before
// the page is written. The large parts are shared, so that a copy is cheap, and the VM can go on while a page is made.
#pragma once

#include <memory>
#include <optional>

#include "jit/policy/code_listing.h"
#include "jit/workbench/pass_history.h"
#include "jit/workbench/tally.h"

namespace moka::jit::workbench::report {

// What the compiler has decided at a site. The position says through which calls that was inlined.
template <typename Outcome>
struct Decision {
  Site site;
  PositionId position;
  Outcome outcome;
};

struct CallOutcome {
  int depth;
  MethodId callee;
  bool isInlined;
  const char* reason;
};

struct Decisions {
  std::vector<Decision<CallOutcome>> calls;
  std::vector<Decision<AllocationFate>> allocations;
  std::vector<Decision<LoopOutcome>> loops;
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
  std::shared_ptr<const Decisions> decisions;
  std::shared_ptr<const Dump> dump;
};

struct Data {
  std::vector<MethodData> methods;
  std::vector<CompilationData> compilations;
  std::string events;  // JSON objects, with commas between them.
  size_t lostEvents = 0;
  Tally tally;
  int64_t endNanos = log::uptimeNanos();
};

// Returns the HTML page for the data. It is defined in report_page.cpp.
std::string pageFor(const Data& data);

}  // namespace moka::jit::workbench::report
