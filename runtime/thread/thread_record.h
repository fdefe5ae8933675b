// What this folder keeps beside each Thread, and the list of them all.
//
// Invariant: a record is reused but never freed. So waking a thread that is just ending needs no lock, and at worst
// wakes another for no reason.
#pragma once

#include <mutex>

#include "runtime/thread/futex.h"
#include "runtime/thread/thread.h"

namespace moka {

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
  ThreadRecord* nextWaiter = nullptr;
  std::atomic<bool> isNotified = false;

  // See async.h. Other threads change these only while the world is stopped.
  Object* stopException = nullptr;
  std::atomic<bool> isSuspended = false;
  std::atomic<bool> hasFailedAccess = false;
  RedirectedAccess* redirectedAccess = nullptr;

  Object** awaitedObject = nullptr;  // Of the monitor that it is blocked or waiting on.
  WaitCount blocked;
  WaitCount waited;

  int ownedMonitors = 0;
  int osId = 0;            // Zero until the OS thread runs.
  char* memory = nullptr;  // Its handles and its stack for signals.

  bool hasAsyncException() const { return stopException != nullptr || hasFailedAccess; }

  static ThreadRecord& of(Thread& thread) { return reinterpret_cast<ThreadRecord&>(thread); }
};

struct ThreadList {
  std::mutex mutex;  // Whoever stops the world holds it throughout, so it is taken only while Safe.
  std::vector<Thread*> threads;
  uint64_t bytesOfEndedThreads = 0;  // What they allocated.

  // Counts of the threads that have a java.lang.Thread.
  std::atomic<int64_t> started = 0;
  std::atomic<int64_t> live = 0;
  std::atomic<int64_t> peak = 0;

  static ThreadList& instance();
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
