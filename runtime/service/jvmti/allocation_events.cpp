// The events for sampled allocations, and for memory or threads that have run out.
#include "runtime/heap/allocation_sampling.h"
#include "runtime/link/out_of_memory.h"
#include "runtime/service/jvmti/events.h"
#include "runtime/thread/list_lock_state.h"

namespace moka::jvmti {
namespace {

constexpr jint kDefaultSamplingInterval = 512 << 10;

std::atomic<jint> samplingInterval = kDefaultSamplingInterval;  // All agents share it.

void updateSampler() {
  static Mutex mutex{LockRank::Leaf};
  std::lock_guard lock(mutex);
  bool isOn = isWanted(JVMTI_EVENT_SAMPLED_OBJECT_ALLOC);
  allocation_sampling::forAgents.meanBytes = isOn ? samplingInterval.load() : AllocationSampler::kOff;
}

Outcome<> setHeapSamplingInterval(Environment& /*env*/, jint bytes) {
  if (bytes < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  samplingInterval = bytes;
  updateSampler();
  return {};
}

void postSample(Thread& self, Handle object, uint64_t /*bytesSinceLast*/) {
  Class* klass = object->klass();
  post<jvmtiEventSampledObjectAlloc>(self, JVMTI_EVENT_SAMPLED_OBJECT_ALLOC, jni::envOf(self), currentThreadOf(self),
                                     object, klass, static_cast<jlong>(objectSize(object.get(), klass)));
}

void postExhaustion(Thread& self, Resource resource, std::string_view message) {
  static thread_local bool isPosting = false;  // A callback is likely to run out of memory too.
  if (holdsThreadList() || std::exchange(isPosting, true)) return;
  jint kinds = JVMTI_RESOURCE_EXHAUSTED_OOM_ERROR;
  if (resource == Resource::Heap) kinds |= JVMTI_RESOURCE_EXHAUSTED_JAVA_HEAP;
  if (resource == Resource::Threads) kinds |= JVMTI_RESOURCE_EXHAUSTED_THREADS;
  post<jvmtiEventResourceExhausted>(self, JVMTI_EVENT_RESOURCE_EXHAUSTED, jni::envOf(self), kinds, nullptr,
                                    std::string(message).c_str());
  isPosting = false;
}

const Subscription kFunctions(tableIsBeingFilled, [](FunctionTable& table) {
  using enum Capability;
  table.offer(SampledObjectAllocEvents, HeapExhaustionEvents, ThreadExhaustionEvents);
  fill<setHeapSamplingInterval, kOnLoadOrLive, SampledObjectAllocEvents>(table.SetHeapSamplingInterval);
  allocation_sampling::forAgents.sampled.listen(postSample);
  events::resourceExhausted.listen(postExhaustion);
  wantedEventsChanged.listen([](Thread* /*thread*/) { updateSampler(); });
});

}  // namespace
}  // namespace moka::jvmti
