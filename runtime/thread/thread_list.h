// The list of all threads.
#pragma once

#include <unordered_map>
#include <unordered_set>

#include "runtime/base/mutex.h"
#include "runtime/thread/thread.h"

namespace moka {

// The caller must hold `mutex` to use any member other than the atomic counts.
class ThreadList {
 public:
  void add(Thread& thread);
  void remove(Thread& thread);

  // Returns the threads whose java.lang.Thread is alive, oldest first.
  std::vector<Thread*> liveJavaThreads() const;
  // Returns the live Java thread that has this Thread.getId(), or null. The caller is Running.
  Thread* findById(int64_t id);

  // A thread that stops others holds this mutex throughout. So a thread must be Safe while it waits for it.
  Mutex mutex{LockRank::ThreadList};
  std::vector<Thread*> threads;      // In no order.
  uint64_t bytesOfEndedThreads = 0;  // The bytes that ended threads have allocated.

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

// Holds the list's mutex for a Running thread. No other thread can stop the world meanwhile. The constructor is a
// safepoint.
class ThreadListLock {
 public:
  explicit ThreadListLock(Thread& self);
  ~ThreadListLock();
  ThreadListLock(const ThreadListLock&) = delete;
  ThreadListLock& operator=(const ThreadListLock&) = delete;
};

}  // namespace moka
