// Samples allocations at a steady rate, however fast the program allocates. The interval for each short window of time
// is chosen from the bytes that were allocated in the one before.
#include "runtime/base/log.h"
#include "runtime/heap/allocation_sampling.h"
#include "runtime/service/recorder/sources.h"

namespace moka::recorder {
namespace {

constexpr int kWindowsPerSecond = 10;
constexpr int64_t kWindowNanos = 1'000'000'000 / kWindowsPerSecond;
constexpr int64_t kLeastInterval = 64 << 10;

std::atomic<int64_t> bytesInWindow = 0;
std::atomic<int> samplesInWindow = 0;

int samplesPerWindow(const Detail& detail) { return detail.allocationsPerSecond / kWindowsPerSecond; }

// A sample's weight is all that its thread has allocated since its previous one.
void onSample(Thread& self, Handle object, uint64_t bytes) {
  static thread_local uint64_t weight = 0;
  const Detail* detail = currentDetail;
  if (detail == nullptr || self.javaThread == nullptr) return;
  bytesInWindow += static_cast<int64_t>(bytes);
  weight += bytes;
  if (++samplesInWindow > 2 * samplesPerWindow(*detail)) return;  // The program has suddenly sped up.
  record(Type::ObjectAllocationSample, log::uptimeNanos(), &self, StackSample::of(self), object->klass(),
         std::exchange(weight, 0));
}

}  // namespace

void listenToAllocations() { allocation_sampling::forRecorder.sampled.listen(onSample); }

void steerAllocationSamples() {
  static int64_t windowStart = 0;
  std::atomic<int64_t>& interval = allocation_sampling::forRecorder.meanBytes;
  const Detail* detail = currentDetail;
  if (detail == nullptr) {
    interval = AllocationSampler::kOff;
    return;
  }
  int64_t now = log::uptimeNanos();
  if (interval != AllocationSampler::kOff && now - windowStart < kWindowNanos) return;
  windowStart = now;
  interval = std::max(bytesInWindow.exchange(0) / samplesPerWindow(*detail), kLeastInterval);
  samplesInWindow = 0;
}

}  // namespace moka::recorder
