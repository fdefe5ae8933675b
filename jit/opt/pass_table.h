// Every pass that a pipeline can name. A new pass is a file with its function, and a row here.
#pragma once

// The stage says which graphs the pass takes: High before `lower`, Lowered after it, or Any.
// clang-format off
#define MOKA_PASSES(X) \
  X("parse", finishParsing, High, \
    "Turns bytecode into IR, and folds, inlines and expands intrinsics as it goes") \
  X("simplify", simplify, Any, \
    "Folds values and branches, removes phis that merge one value, and joins blocks") \
  X("dead-code", removeDeadCode, Any, \
    "Removes values that nothing uses") \
  X("thread-jumps", threadJumps, Any, \
    "Sends a path that brings a constant to a phi past the branch that tests it") \
  X("forward-loads", forwardLoads, High, \
    "Replaces a load by what was last stored there or loaded from there") \
  X("number-values", numberValues, High, \
    "Shares equal values, and removes checks that an earlier one has decided") \
  X("escape", removeAllocations, High, \
    "Replaces objects by their fields or puts them on the stack, and drops locks") \
  X("hoist", hoistInvariants, High, \
    "Moves values, loads and guards that a loop does not change out of it") \
  X("unswitch", unswitchLoops, High, \
    "Makes a version of a small loop for each side of a branch that the loop does not change") \
  X("carry-fields", carryFields, High, \
    "Keeps a field that a loop reads and writes in a phi, so that a cursor becomes a counter") \
  X("closed-forms", closeLoops, High, \
    "Replaces a counted loop that only adds invariant amounts to its variables by multiplications") \
  X("merge-locks", mergeLocks, High, \
    "Keeps holding a lock that is released and at once taken again") \
  X("predicate", predicateLoops, High, \
    "Replaces the range checks on a loop's counters by checks before the loop") \
  X("polls", removePolls, High, \
    "Removes the safepoint poll of an innermost loop that is sure to end soon") \
  X("strips", mineStrips, High, \
    "Runs a long counted loop in strips of 4,096 turns, with one poll for each, and aligns its stores") \
  X("mark-ranges", markRanges, High, \
    "Marks the cards for a loop's stores to an array of references at once, before the loop") \
  X("shift-multiplies", shiftMultiplies, Any, \
    "The example: multiplies by 2^n + 1 or 2^n - 1 with a shift") \
  X("lower", lower, High, \
    "Expands allocation, locks, type tests and division into simple operations") \
  X("select", convertToSelects, Lowered, \
    "Turns small unpredictable branches into conditional moves") \
  X("share-traps", shareTraps, Lowered, \
    "Gives one frame state to guards that have no effect between them") \
  X("addresses", foldAddresses, Lowered, \
    "Moves the constant parts of an index into the access's offset and scale") \
  X("final", weighBlocks, Lowered, \
    "Estimates how often each block runs, for the back end")
// clang-format on
