// What the loop passes share: recognising a counted loop, whose counter moves by a constant step towards a limit that
// does not change, and adding guards before a loop.
#pragma once

#include <optional>
#include <vector>

#include "jit/ir/builder.h"
#include "jit/ir/loops.h"

namespace moka::jit {

// Returns the loop's LoopEntry node, which has the frame state before the first turn. nullptr if there is none that can
// be used.
Node* loopEntryOf(const Loop& loop);

// How many turns the loop may run without a poll, judged from its size, before it delays a safepoint too long.
int64_t turnsBetweenPolls(const Loop& loop);

bool hasOneExit(const LoopForest& forest, const Loop& loop);

// Builds the greater of an I64 and 0.
Node* atLeastZero(Builder& b, Node* value);

// Identifies a speculation about a whole loop, which is recorded at the loop's header.
inline Trap blameLoop(const Node* loopEntry, TrapReason reason) {
  return {loopEntry->trap.method, loopEntry->trap.bci, reason};
}

using Conditions = std::vector<Condition>;

// Whether all the conditions are known to hold.
bool areKnownToHold(Graph& graph, Conditions conditions);

// Makes sure that the conditions hold when the loop starts, by adding a guard for each that might not. `b` builds at
// the end of the preheader. Returns false, and adds nothing, if one cannot hold, or if guards are needed but the loop
// has no LoopEntry or has trapped for this reason before.
bool guardLoop(Builder& b, Node* loopEntry, TrapReason reason, Conditions conditions);

// Converts an integer to I64, in a form that folds well with further arithmetic.
Node* widen(Builder& b, Node* value);

// The condition that an I64 is far from the ends of its range, so that adding a few such values cannot overflow.
Condition isModerate(Builder& b, Node* value);

// An induction variable is an integer phi of a loop's header to which every turn adds one constant, its step. Returns
// that step, or 0 if the node is none.
int64_t stepOf(const Loop& loop, Node* node);

// An I32 that was widened to an I64 jumps where the I32 wraps. Only a guess may ignore that.
enum class Widening : uint8_t { Refused, Ignored };

// What each turn adds to a sum of multiples of induction variables and of invariant values, if that is small.
std::optional<int64_t> changeInEachTurn(const LoopForest& forest, const Loop& loop, Node* value,
                                        Widening widening = Widening::Refused);

// A loop that starts another turn only if `counter cond limit` holds.
struct CountedLoop {
  Node* counter;  // An I32 or I64 that is a sum of multiples of induction variables and of invariant values.
  int64_t step;   // What each turn adds to the counter.
  Cond cond;      // Lt or Le for a positive step, Gt or Ge for a negative one.
  Node* limit;
  Block* body;  // The successor of the test that stays in the loop.
  Block* header;
  size_t entryIndex;  // Of the preheader, among the header's predecessors.
  const LoopForest* forest;

  static std::optional<CountedLoop> find(const LoopForest& forest, const Loop& loop);

  // Makes a counted loop of one that goes on while `counter != limit`, with guards that the counter will meet the
  // limit.
  static std::optional<CountedLoop> makeFromInequality(Graph& graph, const LoopForest& forest, const Loop& loop);

  bool rises() const { return step > 0; }
  bool isStrict() const { return cond == Cond::Lt || cond == Cond::Gt; }

  // Builds, before the loop, the value that such a sum has in the first turn.
  Node* inFirstTurn(Builder& b, Node* value) const;
  Node* firstValue(Builder& b) const { return inFirstTurn(b, counter); }

  // The condition that the counter passes the limit before it could wrap around.
  Condition cannotWrap(Graph& graph) const;

  // Builds, as an I64, how often the test passes. That may be negative in place of 0. It is right, and below 2^33, if
  // the conditions hold that this adds to `needs`.
  Node* turns(Builder& b, Conditions& needs) const;
};

}  // namespace moka::jit
