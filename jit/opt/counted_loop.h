// Recognises a loop whose counter moves by a constant step towards an invariant limit.
#pragma once

#include <functional>
#include <optional>

#include "jit/ir/builder.h"
#include "jit/ir/fold.h"
#include "jit/ir/loops.h"

namespace moka::jit {

// The node that holds the state before the loop's first turn, or nullptr if the loop has none.
Node* loopEntryOf(const Loop& loop);

// How many turns of the loop may pass between two polls, while other threads wait for a safepoint.
int64_t turnsBetweenPolls(const Loop& loop);

// Traps before the loop's first turn unless the condition holds. Returns false, and adds nothing, if the loop has no
// state to trap with or has trapped for that reason before. `makeCondition` may add nodes.
bool guardLoop(Graph& graph, const Loop& loop, TrapReason reason,
               const std::function<Condition(Builder&)>& makeCondition);

// A speculation that is blamed on the loop as a whole.
inline Trap blameLoop(const Node* loopEntry, TrapReason reason) {
  return {loopEntry->trap.method, loopEntry->trap.bci, reason};
}

// The loop comes round again only if `counter + bias cond limit`.
struct CountedLoop {
  Node* counter;  // An I32 phi of the header.
  Node* start;
  int32_t step;
  int32_t bias;  // 0 if the test comes before the step, and otherwise the step.
  Cond cond;     // Lt or Le for a positive step, Gt or Ge for a negative one.
  Node* limit;
  Block* body;  // Where the test leads within the loop.

  static std::optional<CountedLoop> find(const LoopForest& forest, const Loop& loop);
};

}  // namespace moka::jit
