// The thresholds at which code moves up a level. The constants are the defaults, and the functions apply the flags to
// them. A "turn" is one iteration of a loop.
#pragma once

#include <algorithm>
#include <cstdint>

#include "jit/ir/tiers.h"
#include "runtime/base/flags.h"

namespace moka::jit::thresholds {

// Counts in the interpreter that have no flag of their own.
inline constexpr int32_t kTurnsToReplaceLoop = 8'000;  // Further turns, in which the interpreter gathers a profile.
inline constexpr int32_t kCallsToProfileAgain = 300;   // Calls after a trap, before recompiling.

// The calls and turns after which code leaves level 2 ("ToOptimize") and level 3 ("ToTopLevel").
inline constexpr int32_t kCallsToOptimize = 1'500;
inline constexpr int32_t kTurnsToOptimize = 15'000;
inline constexpr int32_t kCallsToTopLevel = 15'000;
inline constexpr int32_t kTurnsToTopLevel = 100'000;

// The heat that a task needs for LLVM to compile it while all processors are busy. LLVM takes about 100 microseconds
// for a node that runs in 0.3 ns, and its code saves about a third of that. So compiling pays for itself once the
// average node has run this many times.
inline constexpr float kHeatThatRepaysLlvm = 1e6;

// The time that LLVM is allowed for one method, which matters for large code: one second, plus a multiple of the time
// for which the code has already run.
inline constexpr float kFreeSecondsInLlvm = 1;
inline constexpr float kSecondsInLlvmPerSecondRun = 4;
inline constexpr float kSecondsPerNodeRun = 0.3e-9F;

// Code is compiled again once its unlinked sites have cost this many runtime calls.
inline constexpr uint32_t kLateLinksToRecompile = 300;

// The calls after which the interpreter first asks for a method's saved code. Many methods get no more, because their
// callers' saved code has inlined them.
inline constexpr int32_t kCallsToAskCache = 8;

// Saved code already runs while a program sets itself up, on paths that its first run took before there was a profile.
// That run has shown them to be rare. So the code is kept through this many traps.
inline constexpr int32_t kTrapsForgivenSavedCode = 40;

// After the first number of recompilations, the compiler stops pruning a method's rare paths. After the second, it
// stops speculating altogether.
inline constexpr int kRecompilationsToStopPruning = 12;
inline constexpr int kRecompilationsToStopSpeculating = 60;

// Applies -XX:CompileThresholdScaling. The result is at least 1.
inline int32_t scaled(double threshold) {
  return static_cast<int32_t>(std::clamp(threshold * flags::CompileThresholdScaling, 1.0, double{INT32_MAX}));
}

// A threshold under Tier3CompileThreshold or Tier4CompileThreshold, of which 0 is no limit.
inline double atMost(flags::Int threshold, flags::Int limit) {
  return static_cast<double>(limit != 0 ? std::min(threshold, limit) : threshold);
}

// The threshold for leaving level 2 or 3. `sum` is for the two together. Unless a flag gives level 2 its own, the sum
// is split in the proportion of the defaults.
inline int32_t shareOf(int level, flags::Int sum, flags::Int given, int32_t usualAtLevel2, int32_t usualAtLevel3) {
  double both = atMost(sum, flags::Tier4CompileThreshold);
  double first = given != 0 ? static_cast<double>(given) : both * usualAtLevel2 / (usualAtLevel2 + usualAtLevel3);
  return scaled(level == kProfilingLevel ? first : both - first);
}

// The interpreted calls after which a method is first compiled.
inline int32_t callsToCompile() {
  return scaled(atMost(flags::Tier3InvocationThreshold, flags::Tier3CompileThreshold));
}
// Without tiered compilation: the calls, after the first callsToCompile(), in which the interpreter gathers the
// profile.
inline int32_t callsToProfileWithoutTiers() {
  return scaled(static_cast<double>(flags::CompileThreshold) -
                atMost(flags::Tier3InvocationThreshold, flags::Tier3CompileThreshold));
}

// The interpreted turns after which a method is first compiled.
inline int32_t turnsToCompile() { return scaled(atMost(flags::Tier3BackEdgeThreshold, flags::Tier3CompileThreshold)); }
// The turns for which the interpreter profiles a hot loop before it is compiled. Lowering Tier3BackEdgeThreshold lowers
// this too.
inline int32_t turnsToReplaceLoop() {
  return scaled(
      std::min<double>(kTurnsToReplaceLoop, 4 * atMost(flags::Tier3BackEdgeThreshold, flags::Tier3CompileThreshold)));
}

// The calls after which code of level 2 or 3 requests the next level.
inline int32_t callsToLeave(int level) {
  return shareOf(level, flags::Tier4InvocationThreshold, flags::Tier2CompileThreshold, kCallsToOptimize,
                 kCallsToTopLevel);
}
// The turns of one loop after which code of level 2 or 3 requests the next level.
inline int32_t turnsToLeave(int level) {
  return shareOf(level, flags::Tier4BackEdgeThreshold, flags::Tier2BackEdgeThreshold, kTurnsToOptimize,
                 kTurnsToTopLevel);
}

// How many calls and turns of level 3 code a thread makes for each sample, on average. A threshold spans a dozen
// samples.
inline int32_t countsPerSample() {
  return std::min({callsToLeave(kOptimizingLevel) / 12, turnsToLeave(kOptimizingLevel) / 12, 1024});
}

// Whether code of this level counts by sampling. With very low thresholds the samples would cost more than they save,
// and with -Xbatch a method must move up at the same call in every run.
inline bool samplesCounts(int level) {
  return level == kOptimizingLevel && countsPerSample() >= 64 && flags::BackgroundCompilation;
}

}  // namespace moka::jit::thresholds
