// What the loop passes share: recognising a counted loop, whose counter moves by a constant step towards a limit that
// does not change, and adding guards before a loop.
#pragma once

#include <functional>
#include <optional>

#include "jit/ir/builder.h"
#include "jit/ir/fold.h"
#include "jit/ir/loops.h"

namespace moka::jit {

// Returns the loop's LoopEntry node, which has the frame state before the first turn. nullptr if there is none that can
// be used.
Node* loopEntryOf(const Loop& loop);

// How many turns the loop may run without a poll, judged from its size, before it delays a safepoint too long.
int64_t turnsBetweenPolls(const Loop& loop);

// Adds a guard before the loop that traps unless the condition holds. `makeCondition` may add nodes to compute it.
// Returns false, and adds no guard, if the loop has no LoopEntry, has trapped for this reason before, or if the
// condition cannot hold.
bool guardLoop(Graph& graph, const Loop& loop, TrapReason reason,
               const std::function<Condition(Builder&)>& makeCondition);

// Identifies a speculation about a whole loop, which is recorded at the loop's header.
inline Trap blameLoop(const Node* loopEntry, TrapReason reason) {
  return {loopEntry->trap.method, loopEntry->trap.bci, reason};
}

// A loop that starts another turn only if `counter + bias cond limit` holds.
struct CountedLoop {
  Node* counter;  // An I32 phi of the header.
  Node* start;
  int32_t step;
  int32_t bias;  // 0 if the test comes before the step, and otherwise the step.
  Cond cond;     // Lt or Le for a positive step, Gt or Ge for a negative one.
  Node* limit;
  Block* body;  // The successor of the test that stays in the loop.

  static std::optional<CountedLoop> find(const LoopForest& forest, const Loop& loop);
};

}  // namespace moka::jit
