// What this folder keeps beside each Thread, and the list of them all.
//
// Invariant: a record is reused but never freed. So waking a thread that is just ending needs no lock, and at worst
// wakes another for no reason.
#pragma once

#include <mutex>
#include <unordered_map>
#include <unordered_set>

#include "runtime/thread/futex.h"
#include "runtime/thread/thread.h"

namespace moka {

class Monitor;
struct RedirectedAccess;

// How often a thread has been blocked, or has waited, and for how long while that was being timed.
struct WaitCount {
  int64_t count = 0;
  int64_t nanos = 0;
  int64_t sinceNanos = 0;  // Zero unless a timed one is under way.

  void begin();
  void end();
  int64_t totalNanos() const;

  static inline std::atomic<bool> isTimed = false;
};

struct ThreadRecord {
  Thread thread;  // First, for of().
  Permit parkPermit;
  Permit wakeUp;  // Ends a sleep or a wait, which then looks for the reason.

  // Guarded by the monitor that the thread waits on.
  ThreadRecord* previousWaiter = nullptr;
  ThreadRecord* nextWaiter = nullptr;
  std::atomic<bool> isNotified = false;

  // See async.h. Other threads change these only while this one is stopped.
  Object* stopException = nullptr;
  std::atomic<bool> isSuspended = false;
  std::atomic<bool> hasFailedAccess = false;
  RedirectedAccess* redirectedAccess = nullptr;

  Monitor* awaitedMonitor = nullptr;  // The one that it is blocked or waiting on.
  WaitCount blocked;
  WaitCount waited;

  // These three belong to the ThreadList.
  size_t listIndex = 0;
  uint64_t serial = 0;  // Rises with each thread that is added.
  int64_t javaId = 0;   // Zero until the list has looked at its java.lang.Thread.

  int ownedMonitors = 0;
  int osId = 0;            // Zero until the OS thread runs.
  char* memory = nullptr;  // Its stack for signals.

  bool hasAsyncException() const { return stopException != nullptr || hasFailedAccess; }

  static ThreadRecord& of(Thread& thread) { return reinterpret_cast<ThreadRecord&>(thread); }
};

// All but the counts need the mutex.
class ThreadList {
 public:
  void add(Thread& thread);
  void remove(Thread& thread);

  // Those whose java.lang.Thread is alive, oldest first.
  std::vector<Thread*> liveJavaThreads() const;
  // The one of them that has this Thread.getId(), or null. The caller is Running.
  Thread* findById(int64_t id);

  std::mutex mutex;                  // Whoever stops threads holds it throughout, so it is taken only while Safe.
  std::vector<Thread*> threads;      // In no order.
  uint64_t bytesOfEndedThreads = 0;  // What they allocated.

  // Counts of the threads that have a java.lang.Thread.
  std::atomic<int64_t> started = 0;
  std::atomic<int64_t> live = 0;
  std::atomic<int64_t> peak = 0;

  static ThreadList& instance();

 private:
  uint64_t added_ = 0;
  std::unordered_map<int64_t, Thread*> byId_;
  std::unordered_set<Thread*> withoutId_;  // A thread that attaches gets its id only after it is listed.
};

// Holds the list's mutex for a Running thread, which no safepoint can then interrupt. The constructor is a safepoint.
class ThreadListLock {
 public:
  explicit ThreadListLock(Thread& self);
  ~ThreadListLock();
  ThreadListLock(const ThreadListLock&) = delete;
  ThreadListLock& operator=(const ThreadListLock&) = delete;
};

bool isInterrupted(Thread& self);

}  // namespace moka
