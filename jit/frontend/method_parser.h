// Turns one method's bytecode into IR, by abstract interpretation of its blocks in order. A call that is inlined gets
// a parser of its own, which builds into the same graph. Folding happens as nodes are made, so constants and exact
// types reach the inlining decisions that depend on them.
//
// This class holds where the parse stands, and drives it. What each bytecode builds is in the parse_*.h files.
#pragma once

#include <vector>

#include "jit/frontend/abstract_frame.h"
#include "jit/frontend/control_flow.h"
#include "jit/frontend/parse_context.h"
#include "runtime/object/profile.h"

namespace moka::jit {

class MethodParser {
 public:
  // The ways out of a method. Its lock is released on each.
  struct Exits {
    std::vector<Arrival> returns;
    std::vector<Arrival> throws;
  };

  // `caller` stands at the call that is being inlined, or is nullptr for the method being compiled.
  MethodParser(ParseContext& context, Method& method, MethodParser* caller, int entryBci);

  Checked<> parseRoot();
  // Leaves the paths that return or throw in `exits`.
  void parseInlined(const Arguments& arguments);

  // A speculation is a check that traps to the interpreter if it fails. Each is blamed on the present bytecode and a
  // reason, and is not made again once it has failed.
  bool hasFailed(TrapReason reason) const { return oracle.hasFailed(blame(reason)); }
  Node* speculate(Condition condition, TrapReason reason);  // Returns the proof, for a Refine.
  void trap(TrapReason reason) { b.trap(blame(reason), frame.stateBefore()); }

  // The profile to optimise by, or nullptr at a level that does not or for a method that has none.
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
  Node* receiver = nullptr;           // Unknown in a loop that is entered in the middle.
  bool setsFinalField = false;        // So far, and only in a constructor.

 private:
  Trap blame(TrapReason reason) const { return {&method, frame.bci(), reason}; }

  Arguments addParameters();
  void enterMethod(const Arguments& arguments);
  void enterLoop();
  void parseBody();
};

}  // namespace moka::jit
