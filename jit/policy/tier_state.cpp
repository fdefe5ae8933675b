// Allocates the counters of compiled code. An arena frees nothing singly, so the counters of freed code are reused.
#include "jit/policy/tier_state.h"
#include "jit/policy/thresholds.h"

namespace moka::jit {
namespace {

Mutex counterMutex{LockRank::Tables};
Arena counterMemory;
std::vector<Counter*> spareCounters;

}  // namespace

CodeRecord::~CodeRecord() {
  std::lock_guard lock(counterMutex);
  spareCounters.insert(spareCounters.end(), counters.begin(), counters.end());
}

Counter* CodeRecord::newCounter(int level, int bci, int lockCount) {
  std::lock_guard lock(counterMutex);
  if (spareCounters.empty()) spareCounters.push_back(counterMemory.make<Counter>());
  Counter* counter = counters.emplace_back(spareCounters.back());
  spareCounters.pop_back();
  bool countsCalls = bci == Counter::kEntry;
  *counter = {
      countsCalls ? thresholds::callsToLeave(level) : thresholds::turnsToLeave(level), bci, lockCount, 0, 0, 0, this};
  if (countsCalls) entryCounter = counter;
  return counter;
}

}  // namespace moka::jit
