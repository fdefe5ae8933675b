// Allocates the counters of compiled code. An arena frees nothing singly, so the counters of freed code are reused.
#include "jit/policy/tier_state.h"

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

Counter* CodeRecord::newCounter(int32_t period, int bci, int lockCount) {
  std::lock_guard lock(counterMutex);
  if (spareCounters.empty()) spareCounters.push_back(counterMemory.make<Counter>());
  Counter* counter = counters.emplace_back(spareCounters.back());
  spareCounters.pop_back();
  *counter = {period, bci, lockCount, 0, 0, 0, this};
  return counter;
}

}  // namespace moka::jit
