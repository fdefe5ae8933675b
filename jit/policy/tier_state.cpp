#include "jit/policy/tier_state.h"

namespace moka::jit {
namespace {

std::mutex counterMutex;
Arena& counterMemory = *new Arena;
auto& spareCounters = *new std::vector<Counter*>;

}  // namespace

std::mutex& policyMutex() {
  static std::mutex mutex;
  return mutex;
}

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
