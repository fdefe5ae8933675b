#include "jit/policy/processor_demand.h"

#include <algorithm>
#include <cmath>

#include "runtime/base/log.h"
#include "runtime/base/machine.h"

namespace moka::jit {
namespace {

constexpr double kAveragingNanos = 250e6;
constexpr double kSpareShare = 2.0 / 3;
// The last idle processor often shares a core or a cache with a busy one, which then runs a tenth slower. That is a
// fair price for the hottest code, but not for the long tail. So after this much work, more must be idle.
constexpr int64_t kFirstWorkNanos = 4'000'000'000;
constexpr double kSpareAfterFirstWork = 2;

}  // namespace

ProcessorDemand::Clocks ProcessorDemand::Clocks::now() {
  return {log::uptimeNanos(), machine::processCpuNanos(), machine::threadCpuNanos()};
}

// While this thread works it displaces other threads, whose CPU time then understates their demand. The time that this
// thread spent waiting for a processor is added to make up for that.
void ProcessorDemand::afterWork(Clocks now) {
  record(now, now.elapsedNanos - last_.elapsedNanos - (now.threadNanos - last_.threadNanos));
}

bool ProcessorDemand::leavesSpareProcessor(int64_t sparedNanos) const {
  double needed = last_.threadNanos + sparedNanos < kFirstWorkNanos ? kSpareShare * std::min(processors_, 1.0)
                                                                    : kSpareAfterFirstWork;
  return processors_ - demand_ >= needed;
}

void ProcessorDemand::record(Clocks now, int64_t waitedNanos) {
  auto elapsed = static_cast<double>(now.elapsedNanos - last_.elapsedNanos);
  if (elapsed <= 0) return;
  int64_t othersNanos = now.processNanos - last_.processNanos - (now.threadNanos - last_.threadNanos);
  demand_ = std::lerp(static_cast<double>(othersNanos + waitedNanos) / elapsed, demand_,
                      std::exp(-elapsed / kAveragingNanos));
  last_ = now;
}

}  // namespace moka::jit
