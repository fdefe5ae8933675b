// Moves hot compiled code up to the next level.
//
// Code of levels 2 and 3 counts its calls and its loop iterations. When a counter runs out, the code calls onCounter(),
// which requests the next level. A loop that is still running moves up by way of the interpreter: its frame is
// deoptimised at the loop header, and enters the better code at the next back edge.
//
// Much code stays at level 3 for good, and threads that shared its counters would take turns at their cache lines. So
// it counts in the thread, and whichever counter is reached when that count runs out is charged for the whole stretch.
#include <random>

#include "jit/frontend/compilation.h"
#include "jit/policy/callbacks.h"
#include "jit/policy/requests.h"
#include "jit/policy/thresholds.h"
#include "runtime/code/frame.h"
#include "runtime/exec/runtime_calls.h"

namespace moka::jit {
namespace {

using namespace thresholds;

// How many times a loop's counter must run out within a single call before the loop is compiled for on-stack
// replacement. Indexed by the level of the running code.
constexpr uint32_t kOverflowsToReplaceLoop[] = {0, 0, 1, 8};

// Returns how many times the code has been entered.
uint64_t entriesTo(const CodeRecord& record) {
  const Counter* counter = record.entryCounter;
  if (counter == nullptr) return record.osrEntries;
  return uint64_t{counter->overflows + 1} * callsToLeave(record.code->level) - counter->remaining;
}

// Estimates how many IR nodes level 3 code executes each time this counter runs out.
float workOf(const Counter& counter) {
  auto counts = static_cast<float>(counter.bci == Counter::kEntry ? kCallsToTopLevel : kTurnsToTopLevel);
  return counts * counter.owner->estimate.workPerCount;
}

// The heat that one overflow of the counter adds to a request. For LLVM's queue it is the work done, divided by the
// cost of compiling the code, so that the code which repays compilation soonest comes first.
float heatOf(const Counter& counter) {
  constexpr float kFixedCostInNodes = 80;
  const CodeRecord& record = *counter.owner;
  if (record.code->level != kOptimizingLevel) return 1;
  return workOf(counter) / (kFixedCostInNodes + record.estimate.size);
}

// Whether the code has run long enough to justify the time that LLVM would need for it. That time grows faster than the
// graph's size, and LLVM cannot be interrupted, so large code must first show that it matters.
bool hasEarnedNextLevel(const CodeRecord& record) {
  float secondsRun = record.nodesRun * kSecondsPerNodeRun;
  return record.estimate.secondsInLlvm <= kFreeSecondsInLlvm + kSecondsInLlvmPerSecondRun * secondsRun;
}

int levelOf(const CompiledMethod* code) { return code != nullptr ? code->level : 0; }

// Handles a loop counter that has run out: requests better code, and leaves the running code if the loop already has
// some.
void onHotLoop(Thread& self, Counter& counter) {
  CodeRecord& record = *counter.owner;
  CompiledMethod& code = *record.code;
  Method& method = *code.method;
  int next = code.level + 1;
  uint64_t entries = entriesTo(record);
  bool isSameCall = std::exchange(counter.entriesAtLastOverflow, entries) == entries;
  counter.overflowsInOneCall = isSameCall ? counter.overflowsInOneCall + 1 : 0;

  // If the method is called repeatedly, recompile the whole of it, since the next call will use that code. Compiling
  // the loop alone is for a call that runs long.
  bool canReplace = counter.bci != Feedback::kInlinedLoop && flags::UseOnStackReplacement;
  // An inlined loop cannot be entered on its own. So the method's own loops take its heat over at their next turn,
  // which their counters alone might take far longer to notice.
  if (counter.bci == Feedback::kInlinedLoop && isSameCall) {
    for (Counter* own : record.counters) {
      if (own->bci >= 0) own->remaining = 0;
    }
  }
  if (method.compiled == &code && (entries > 1 || samplesCounts(code.level) || !canReplace)) {
    request(self, {.method = &method, .level = next, .heat = heatOf(counter)});
    if (levelOf(method.compiled) < next) return;
  }
  if (!canReplace) return;
  auto hasBetterCode = [&] {
    std::lock_guard lock(policyMutex);
    return levelOf(TierState::of(method).osrCodeAt(counter.bci)) >= next;
  };
  if (!hasBetterCode() && counter.overflowsInOneCall >= kOverflowsToReplaceLoop[code.level]) {
    request(self, {&method, next, counter.bci, counter.lockCount, heatOf(counter)});
  }
  if (!hasBetterCode()) return;
  method.backEdgeBudget = 0;
  Frame::top(self).deoptimizeOnReturn();
}

// Called by compiled code when one of its counters has run out. Refills the counter, and requests the next level.
void onCounter(Thread& self, Counter* usedUp) {
  Counter& counter = *usedUp;
  CodeRecord& record = *counter.owner;
  CompiledMethod& code = *record.code;
  counter.remaining = counter.bci == Counter::kEntry ? callsToLeave(code.level) : turnsToLeave(code.level);
  counter.overflows++;
  if (code.level == kOptimizingLevel) record.nodesRun += workOf(counter);
  if (!hasEarnedNextLevel(record)) return;
  if (counter.bci != Counter::kEntry) return onHotLoop(self, counter);
  if (code.method->compiled == &code)
    request(self, {.method = code.method, .level = code.level + 1, .heat = heatOf(counter)});
}

// Called by compiled code when its thread's count has run out. The stretches vary, so that they cannot keep step with a
// loop. They also grow, since a thread that has run long can wait for the few methods that are yet to become hot.
void onSample(Thread& self, Counter* reached) {
  constexpr int64_t kSamplesToGrow = 4096;
  constexpr int64_t kMostGrowth = 8;
  thread_local std::minstd_rand random;
  thread_local int64_t samples = 0;
  int64_t growth = std::min(1 + samples++ / kSamplesToGrow, kMostGrowth);
  auto mean = static_cast<int32_t>(countsPerSample() * growth);
  self.countsUntilSample = mean / 2 + static_cast<int32_t>(random() % mean);
  reached->remaining -= mean;
  if (reached->remaining < 0) onCounter(self, reached);
}

}  // namespace

CodeAddress callbacks::counterSample() { return runtimeStub<onSample>(); }
CodeAddress callbacks::counterOverflow() { return runtimeStub<onCounter>(); }

}  // namespace moka::jit
