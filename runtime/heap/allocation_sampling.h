// Samples allocations: each sampler hears of one object in about so many bytes, with gaps of random length.
//
// Generated code knows nothing of it. The end of a thread's buffer is lowered to where the next sample is due, so the
// allocation that crosses that point takes the slow path. A thread notices a new interval at its next slow allocation.
#pragma once

#include <span>

#include "runtime/base/event.h"
#include "runtime/thread/thread.h"

namespace moka {

struct AllocationSampler {
  static constexpr int64_t kOff = -1;

  std::atomic<int64_t> meanBytes = kOff;  // 0 samples every object.

  // The thread has made the object, and that many bytes since its last sample. No constructor has run. A listener may
  // reach a safepoint and run Java code, whose allocations are not sampled.
  Event<Thread&, Handle, uint64_t> sampled;
};

namespace allocation_sampling {

inline constinit AllocationSampler forAgents;
inline constinit AllocationSampler forRecorder;
inline constinit AllocationSampler forReport;

// Makes the part of a buffer beyond its lowered end a filler, so that a walk of the heap can cross it. The collector
// sets this.
inline std::function<void(std::span<char>)> fillHiddenPart;

// The slow path of allocation calls these two before and after it gets memory for an object.
void restoreBuffer(Thread& self);
void countAndLowerBuffer(Thread& self, size_t objectBytes);

// A bit for each sampler that wants the object which the thread is making.
inline constinit thread_local uint8_t dueSamplers = 0;
// Tells those samplers, once the object is complete.
void report(Thread& self, Handle object);

}  // namespace allocation_sampling
}  // namespace moka
