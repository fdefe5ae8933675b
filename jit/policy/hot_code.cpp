// Code of levels 2 and 3 counts its calls and the turns of its loops. When a counter is used up, it asks for the next
// level. A running loop moves up through the interpreter: it is deoptimised at its header, and enters the better code
// at its next back edge.
#include "jit/frontend/compilation.h"
#include "jit/policy/callbacks.h"
#include "jit/policy/requests.h"
#include "jit/policy/thresholds.h"
#include "runtime/code/frame.h"
#include "runtime/exec/runtime_calls.h"

namespace moka::jit {
namespace {

using namespace thresholds;

// How often one call must use up a loop's counter before the loop gets code of its own. By the present level.
constexpr uint32_t kOverflowsToReplaceLoop[] = {0, 0, 1, 8};

// How often the code has been entered.
uint64_t entriesTo(const CodeRecord& record) {
  const Counter* counter = record.entryCounter;
  if (counter == nullptr) return record.osrEntries;
  return uint64_t{counter->overflows + 1} * callsToLeave(record.code->level) - counter->remaining;
}

// What code of level 3 has executed to use up the counter once, in nodes.
float workOf(const Counter& counter) {
  auto counts = static_cast<float>(counter.bci == Counter::kEntry ? kCallsToTopLevel : kTurnsToTopLevel);
  return counts * counter.owner->estimate.workPerCount;
}

// For LLVM's queue: that work, over the time that compiling the code will take.
float heatOf(const Counter& counter) {
  constexpr float kFixedCostInNodes = 80;
  const CodeRecord& record = *counter.owner;
  if (record.code->level != kOptimizingLevel) return 1;
  return workOf(counter) / (kFixedCostInNodes + record.estimate.size);
}

// LLVM's time grows faster than a graph's size, and it cannot be interrupted. So large code must first prove its worth.
bool hasEarnedNextLevel(const CodeRecord& record) {
  float secondsRun = record.nodesRun * kSecondsPerNodeRun;
  return record.estimate.secondsInLlvm <= kFreeSecondsInLlvm + kSecondsInLlvmPerSecondRun * secondsRun;
}

int levelOf(const CompiledMethod* code) { return code != nullptr ? code->level : 0; }

void onHotLoop(Thread& self, Counter& counter) {
  CodeRecord& record = *counter.owner;
  CompiledMethod& code = *record.code;
  Method& method = *code.method;
  int next = code.level + 1;
  uint64_t entries = entriesTo(record);
  bool isSameCall = std::exchange(counter.entriesAtLastOverflow, entries) == entries;
  counter.overflowsInOneCall = isSameCall ? counter.overflowsInOneCall + 1 : 0;

  // A method that is called again and again soon runs its better code from the start.
  bool canReplace = counter.bci != Feedback::kInlinedLoop && flags::UseOnStackReplacement;
  if (method.compiled == &code && (entries > 1 || !canReplace)) {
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

}  // namespace

CodeAddress callbacks::counterOverflow() { return runtimeStub<onCounter>(); }

}  // namespace moka::jit
