#include "runtime/heap/allocation_sampling.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <random>

#include "runtime/base/log.h"
#include "runtime/object/class.h"
#include "runtime/object/heap.h"
#include "runtime/thread/list_lock_state.h"

namespace moka::allocation_sampling {
namespace {

constexpr AllocationSampler* kSamplers[] = {&forAgents, &forRecorder, &forReport};
constexpr size_t kSamplerCount = std::size(kSamplers);

// One sampler's progress in one thread. Points are values of Tlab::allocatedBytes().
struct Progress {
  int64_t meanBytes = AllocationSampler::kOff;  // With which nextPoint was chosen.
  uint64_t nextPoint = 0;
  uint64_t lastPoint = 0;
};

struct Sampling {
  uint64_t threadSerial = 0;  // An OS thread that attaches again counts its bytes from zero.
  Progress progress[kSamplerCount];
  std::minstd_rand random;
  bool isReporting = false;

  // The part of the buffer that lies beyond its lowered end. A collection may take the buffer away at any safepoint,
  // and that changes its Tlab::retiredBytes.
  size_t hiddenBytes = 0;
  uint64_t retiredBytesWhenHidden = 0;
};

// Empty until the thread first meets a sampler that is on.
constinit thread_local std::optional<Sampling> sampling;

Sampling& samplingOf(Thread& self) {
  if (!sampling || sampling->threadSerial != self.listing.serial) {
    sampling = Sampling();
    sampling->threadSerial = self.listing.serial;
    sampling->random.seed(log::uptimeNanos());
  }
  return *sampling;
}

// The gaps have an exponential distribution, so that every byte is equally likely to be sampled, whatever came before.
uint64_t randomGap(Sampling& state, int64_t meanBytes) {
  return std::llround(std::exponential_distribution<double>()(state.random) * static_cast<double>(meanBytes));
}

// Whether listeners can be run here. A mirror is left out because its class is not yet complete.
bool mayReport(Thread& self, Handle object) {
  return !self.isQuiet && self.raiseDepth == 0 && self.jni.criticalRegions == 0 && !holdsThreadList() &&
         object->klass()->kind != ClassKind::Mirror;
}

}  // namespace

void restoreBuffer(Thread& self) {
  if (!sampling) return;
  Sampling& state = samplingOf(self);
  size_t hidden = std::exchange(state.hiddenBytes, 0);
  if (self.tlab.end != nullptr && self.tlab.retiredBytes == state.retiredBytesWhenHidden) self.tlab.end += hidden;
}

void countAndLowerBuffer(Thread& self, size_t objectBytes) {
  auto isOff = [](const AllocationSampler* sampler) { return sampler->meanBytes == AllocationSampler::kOff; };
  if (!sampling && std::ranges::all_of(kSamplers, isOff)) return;
  Sampling& state = samplingOf(self);
  uint64_t after = self.tlab.allocatedBytes();
  uint64_t before = after - objectBytes;
  auto room = static_cast<uint64_t>(self.tlab.end - self.tlab.top);
  uint64_t usable = room;
  for (size_t index = 0; index < kSamplerCount; index++) {
    Progress& progress = state.progress[index];
    int64_t mean = kSamplers[index]->meanBytes;
    int64_t formerMean = std::exchange(progress.meanBytes, mean);
    if (mean == AllocationSampler::kOff) continue;
    if (formerMean == AllocationSampler::kOff) progress = {mean, before + randomGap(state, mean), before};
    bool isDue = after > progress.nextPoint;
    if (isDue && !state.isReporting) dueSamplers |= 1 << index;
    if (isDue || mean != formerMean) progress.nextPoint = after + randomGap(state, mean);
    usable = std::min(usable, progress.nextPoint - after);
  }
  state.hiddenBytes = room - (usable - usable % Object::kAlignment);
  state.retiredBytesWhenHidden = self.tlab.retiredBytes;
  self.tlab.end -= state.hiddenBytes;
  fillHiddenPart({self.tlab.end, state.hiddenBytes});
}

void report(Thread& self, Handle object) {
  uint8_t due = std::exchange(dueSamplers, 0);
  if (!mayReport(self, object)) return;
  Sampling& state = *sampling;
  uint64_t point = self.tlab.allocatedBytes();
  state.isReporting = true;
  for (size_t index = 0; index < kSamplerCount; index++) {
    if ((due >> index & 1) == 0) continue;
    kSamplers[index]->sampled.announce(self, object, point - std::exchange(state.progress[index].lastPoint, point));
  }
  state.isReporting = false;
}

}  // namespace moka::allocation_sampling
