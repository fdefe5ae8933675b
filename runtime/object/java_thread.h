// Reads and writes the fields of a java.lang.Thread whose place depends on the release, or on the kind of thread.
#pragma once

#include "runtime/object/heap.h"
#include "runtime/object/well_known.h"

namespace moka {

// The values of Thread.threadStatus.
enum class ThreadStatus : int32_t {
  New = 0,
  Runnable = 0x5,
  Sleeping = 0xE1,
  Waiting = 0x191,
  TimedWaiting = 0x1A1,
  Parked = 0x291,
  TimedParked = 0x2A1,
  Blocked = 0x401,
  Terminated = 0x2,
};

namespace java_thread {

inline constexpr int32_t kNormalPriority = 5;

inline bool isVirtual(Object* thread) { return thread->klass() == classes.VirtualThread; }

// The object that has the fields of a platform thread. It is null for a virtual thread, and for a thread that is
// attaching until its constructor has made it.
inline Object* platformFields(Object* thread) {
  return jdk.hasVirtualThreads ? heap::load(thread, offsets.Thread_holder) : thread;
}

template <typename T>
T readPlatformField(Object* thread, int32_t offset, T ifAbsent) {
  Object* fields = platformFields(thread);
  return fields != nullptr ? fields->at<std::atomic<T>>(offset).load(std::memory_order_acquire) : ifAbsent;
}

template <typename T>
void writePlatformField(Object* thread, int32_t offset, T value) {
  if (Object* fields = platformFields(thread))
    fields->at<std::atomic<T>>(offset).store(value, std::memory_order_release);
}

// The status of a platform thread.
inline ThreadStatus status(Object* thread) {
  return readPlatformField(thread, offsets.PlatformThread_threadStatus, ThreadStatus::Runnable);
}
inline void setStatus(Object* thread, ThreadStatus status) {
  writePlatformField(thread, offsets.PlatformThread_threadStatus, status);
}

inline bool isDaemon(Object* thread) { return readPlatformField(thread, offsets.PlatformThread_daemon, true); }
inline void setDaemon(Object* thread, bool isDaemon) {
  writePlatformField(thread, offsets.PlatformThread_daemon, isDaemon);
}

inline int32_t priority(Object* thread) {
  return readPlatformField(thread, offsets.PlatformThread_priority, kNormalPriority);
}
inline void setPriority(Object* thread, int32_t priority) {
  writePlatformField(thread, offsets.PlatformThread_priority, priority);
}

inline int64_t stackSize(Object* thread) {
  return readPlatformField(thread, offsets.PlatformThread_stackSize, int64_t{0});
}

// The ThreadGroup of a platform thread.
inline Object* group(Object* thread) {
  Object* fields = platformFields(thread);
  return fields != nullptr ? heap::load(fields, offsets.PlatformThread_group) : nullptr;
}

}  // namespace java_thread
}  // namespace moka
