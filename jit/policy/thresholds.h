// When code moves up a level. The constants are the defaults, and the functions apply the flags to them.
#pragma once

#include <algorithm>
#include <cstdint>

#include "jit/ir/tiers.h"
#include "runtime/base/flags.h"

namespace moka::jit::thresholds {

// In the interpreter, beyond the flags' counts.
inline constexpr int32_t kTurnsToReplaceLoop = 8'000;  // More turns, during which the interpreter gathers the profile.
inline constexpr int32_t kCallsToProfileAgain = 300;   // After a trap.

// In code of level 2, and of level 3.
inline constexpr int32_t kCallsToOptimize = 1'500;
inline constexpr int32_t kTurnsToOptimize = 15'000;
inline constexpr int32_t kCallsToTopLevel = 15'000;
inline constexpr int32_t kTurnsToTopLevel = 100'000;

// LLVM takes about 100 microseconds for a node that runs in 0.3 ns, and its code saves about a third. So it could have
// been repaid once each node of the code has run this often, on average.
inline constexpr float kHeatThatRepaysLlvm = 1e6;

// Large code takes LLVM far longer. It may have a second, and beyond that a multiple of the time that the code has run.
inline constexpr float kFreeSecondsInLlvm = 1;
inline constexpr float kSecondsInLlvmPerSecondRun = 4;
inline constexpr float kSecondsPerNodeRun = 0.3e-9F;

// Code is compiled again once its unlinked sites have cost this many runtime calls.
inline constexpr uint32_t kLateLinksToRecompile = 300;

// After this many recompilations a method's rare paths are all compiled, and after that many it speculates on nothing.
inline constexpr int kRecompilationsToStopPruning = 12;
inline constexpr int kRecompilationsToStopSpeculating = 60;

inline int32_t scaled(double threshold) {
  return static_cast<int32_t>(std::clamp(threshold * flags::CompileThresholdScaling, 1.0, double{INT32_MAX}));
}

// A flag gives the sum of two stages, which keep their proportion. This is the part of one, given both defaults.
inline int32_t shareOf(flags::Int sum, int32_t stage, int32_t otherStage) {
  return scaled(static_cast<double>(sum) * stage / (stage + otherStage));
}

inline int32_t callsToCompile() { return scaled(static_cast<double>(flags::Tier3InvocationThreshold)); }
// Without tiers, the interpreter gathers the profile after callsToCompile().
inline int32_t callsToProfileWithoutTiers() {
  return scaled(static_cast<double>(flags::CompileThreshold - flags::Tier3InvocationThreshold));
}

inline int32_t turnsToCompile() { return scaled(static_cast<double>(flags::Tier3BackEdgeThreshold)); }
// A lower first threshold shortens this one too.
inline int32_t turnsToReplaceLoop() {
  return scaled(std::min<double>(kTurnsToReplaceLoop, 4 * static_cast<double>(flags::Tier3BackEdgeThreshold)));
}

inline int32_t callsToLeave(int level) {
  return level == kProfilingLevel ? shareOf(flags::Tier4InvocationThreshold, kCallsToOptimize, kCallsToTopLevel)
                                  : shareOf(flags::Tier4InvocationThreshold, kCallsToTopLevel, kCallsToOptimize);
}
inline int32_t turnsToLeave(int level) {
  return level == kProfilingLevel ? shareOf(flags::Tier4BackEdgeThreshold, kTurnsToOptimize, kTurnsToTopLevel)
                                  : shareOf(flags::Tier4BackEdgeThreshold, kTurnsToTopLevel, kTurnsToOptimize);
}

}  // namespace moka::jit::thresholds
