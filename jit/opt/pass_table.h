// Every pass that a pipeline can name. A new pass is a file with its function, and a row here.
#pragma once

// The stage says which graphs the pass takes: High before `lower`, Lowered after it, or Any.
// clang-format off
#define MOKA_PASSES(X) \
  X("parse",            orderBlocks,       High,    "Bytecode to IR, with folding, inlining and intrinsics") \
  X("simplify",         simplify,          Any,     "Folds values and branches, and joins blocks") \
  X("dead-code",        removeDeadCode,    Any,     "Removes unused values") \
  X("thread-jumps",     threadJumps,       Any,     "Bypasses a branch on a phi of constants") \
  X("forward-loads",    forwardLoads,      High,    "Reuses loaded and stored values") \
  X("number-values",    numberValues,      High,    "Shares equal values, and removes decided checks") \
  X("escape",           removeAllocations, High,    "Removes allocations and locks") \
  X("hoist",            hoistInvariants,   High,    "Moves invariant values, loads and guards out of loops") \
  X("predicate",        predicateLoops,    High,    "Checks a linear index once before its loop") \
  X("polls",            removePolls,       High,    "Removes the poll of a short innermost loop") \
  X("strips",           mineStrips,        High,    "Runs a long counted loop in strips, with one poll for each") \
  X("shift-multiplies", shiftMultiplies,   Any,     "The example: multiplies by 2^n + 1 or 2^n - 1 with a shift") \
  X("lower",            lower,             High,    "Expands allocation, locks, type tests and division") \
  X("select",           convertToSelects,  Lowered, "Turns small unpredictable branches into conditional moves") \
  X("share-traps",      shareTraps,        Lowered, "Gives one frame state to guards with no effect between them") \
  X("addresses",        foldAddresses,     Lowered, "Folds constants into addressing modes") \
  X("final",            weighBlocks,       Lowered, "Estimates block frequencies for the back end")
// clang-format on
