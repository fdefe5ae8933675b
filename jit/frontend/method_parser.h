// Turns one method's bytecode into IR, by abstract interpretation of its blocks in order. A call that is inlined gets
// a parser of its own, which builds into the same graph. Folding happens as nodes are made, so constants and exact
// types reach the inlining decisions that depend on them.
//
// This class holds the state of the parse and drives it. The parse_*.h files build the IR for each kind of bytecode.
#pragma once

#include <vector>

#include "jit/frontend/abstract_frame.h"
#include "jit/frontend/control_flow.h"
#include "jit/frontend/parse_context.h"
#include "runtime/object/profile.h"

namespace moka::jit {

class MethodParser {
 public:
  // The paths that leave the method, with the value returned or the exception thrown. A synchronized method has
  // released its lock on each.
  struct Exits {
    std::vector<Arrival> returns;
    std::vector<Arrival> throws;
  };

  // `caller` is the parser of the call that is being inlined, or nullptr for the method being compiled.
  MethodParser(ParseContext& context, Method& method, MethodParser* caller, int entryBci);

  Checked<> parseRoot();
  // Parses the method as an inlined call, and leaves the paths that return or throw in `exits`.
  void parseInlined(const Arguments& arguments);

  // A speculation is a check that traps to the interpreter if it fails. The failure is recorded under the present
  // bytecode and a reason, and later compilations ask hasFailed() so as not to repeat it.
  bool hasFailed(TrapReason reason) const { return oracle.hasFailed(blame(reason)); }
  Node* speculate(Condition condition, TrapReason reason);  // Returns the proof, for a Refine.
  void trap(TrapReason reason) { b.trap(blame(reason), frame.stateBefore()); }

  // The method that is being compiled, into which this one may be inlined.
  Method& rootMethod() const { return caller != nullptr ? caller->rootMethod() : method; }

  // The profile that should guide optimisation. nullptr if this level does not optimise, or the method has none.
  MethodProfile* guidingProfile() const { return compilation.tier().optimizes ? profile : nullptr; }
  // Makes the code add 1 to a counter of the profile.
  void increment(uint32_t& counter) { b.add(Op::Increment, Type::Void, {graph.address(&counter)}); }

  ParseContext& context;
  Compilation& compilation;
  Graph& graph;
  VmOracle& oracle;
  Builder& b;
  Method& method;
  MethodParser* const caller;
  MethodProfile* const profile;  // Not nullptr if the code gathers it.
  AbstractFrame frame;
  ControlFlow flow;
  Exits exits;

  std::string_view resultDescriptor;  // Of the invoke being parsed.
  Node* receiver = nullptr;           // `this`. nullptr in a static method, and after an entry by on-stack replacement.
  bool setsFinalField = false;  // Whether this is a constructor that has stored to a final field, and so needs a fence.
  // A boolean that a branch will test, if its chance of being true is known better than the profile knows it.
  struct {
    Node* value = nullptr;
    double probability = 0;
  } countedValue;

 private:
  Trap blame(TrapReason reason) const { return {&method, frame.bci(), reason}; }

  Arguments addParameters();
  void enterMethod(const Arguments& arguments);
  void enterLoop();
  void parseBody();
};

}  // namespace moka::jit
