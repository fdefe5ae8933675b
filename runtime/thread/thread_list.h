// The list of all threads.
#pragma once

#include <unordered_map>
#include <unordered_set>

#include "runtime/base/mutex.h"
#include "runtime/thread/thread.h"

namespace moka {

// All but the counts need the mutex.
class ThreadList {
 public:
  void add(Thread& thread);
  void remove(Thread& thread);

  // Those whose java.lang.Thread is alive, oldest first.
  std::vector<Thread*> liveJavaThreads() const;
  // The one of them that has this Thread.getId(), or null. The caller is Running.
  Thread* findById(int64_t id);

  Mutex mutex{LockRank::ThreadList};  // Whoever stops threads holds it throughout, so it is taken only while Safe.
  std::vector<Thread*> threads;       // In no order.
  uint64_t bytesOfEndedThreads = 0;   // What they allocated.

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

}  // namespace moka
