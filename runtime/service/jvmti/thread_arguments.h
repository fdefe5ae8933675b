// Turns the jthread argument of a JVMTI function into a Thread or a key. A null argument means the calling thread,
// which is the virtual one if a carrier calls.
#pragma once

#include "runtime/exec/debugging/virtual_frames.h"
#include "runtime/exec/thread_life.h"
#include "runtime/object/class.h"
#include "runtime/object/well_known.h"
#include "runtime/service/jvmti/environment.h"
#include "runtime/thread/thread_list.h"
#include "runtime/thread/threads.h"

namespace moka::jvmti {

inline bool isThread(Handle object) { return object && object->klass()->isSubtypeOf(classes.Thread); }
inline bool isVirtualThread(Handle object) { return object && java_thread::isVirtual(object.get()); }

// The java.lang.Thread that agents know as the current one.
inline Handle currentThreadOf(Thread& self) {
  Object* mounted = debugging::mountedOn(self);
  if (mounted == nullptr) return self.threadObject();
  return mounted == self.currentThread ? Handle(&self.currentThread) : self.handle(mounted);
}

inline Handle orCurrent(Thread& self, Handle argument) {
  return argument.slot() != nullptr ? argument : currentThreadOf(self);
}

// A platform thread's key is the address of its Thread. A virtual thread's is odd, and is made from its id.
inline ThreadKey platformKey(const Thread& thread) { return ThreadKey{reinterpret_cast<uint64_t>(&thread)}; }
inline ThreadKey virtualKey(Object* thread) { return ThreadKey{thread->at<uint64_t>(offsets.Thread_tid) * 2 + 1}; }
inline bool isVirtual(ThreadKey key) { return static_cast<uint64_t>(key) % 2 != 0; }

// The key of whichever thread this one runs. It is the caller, or cannot run.
inline ThreadKey runningKey(const Thread& thread) {
  Object* mounted = debugging::mountedOn(thread);
  return mounted != nullptr ? virtualKey(mounted) : platformKey(thread);
}

// The live platform threads that agents may know of, oldest first.
inline std::vector<Thread*> threadsForAgents(const ThreadListLock& /*lock*/) {
  std::vector<Thread*> all = ThreadList::instance().liveJavaThreads();
  std::erase_if(all, [](const Thread* thread) { return threads::isHiddenFromTools(*thread); });
  return all;
}

// The Thread of a live platform thread. It stays valid for as long as the lock is held.
inline Outcome<Thread*> liveThread(Thread& self, const ThreadListLock& /*lock*/, Handle javaThread) {
  if (javaThread.slot() == nullptr || javaThread.slot() == self.threadObject().slot()) return &self;
  if (!isThread(javaThread)) return JVMTI_ERROR_INVALID_THREAD;
  Thread* thread = threads::of(javaThread.get());
  if (thread == nullptr) return JVMTI_ERROR_THREAD_NOT_ALIVE;
  return thread;
}

// Calls `use` with that Thread, which goes on running. If it is another than the caller, the list of threads is locked.
template <typename Use>
Outcome<> withLiveThread(Thread& self, Handle javaThread, Use use) {
  if (javaThread.slot() == nullptr || javaThread == self.threadObject()) return use(self);
  ThreadListLock lock(self);
  return use(*MOKA_TRY(liveThread(self, lock, javaThread)));
}

// The same for a thread of either kind, with its key and its Thread. That is null for a virtual thread, unless the
// caller runs it.
template <typename Use>
Outcome<> withThreadKey(Thread& self, Handle argument, Use use) {
  Handle javaThread = orCurrent(self, argument);
  if (!isVirtualThread(javaThread))
    return withLiveThread(self, javaThread, [&](Thread& thread) { return use(platformKey(thread), &thread); });
  if (!debugging::isVirtualAlive(javaThread.get())) return JVMTI_ERROR_THREAD_NOT_ALIVE;
  ThreadKey key = virtualKey(javaThread.get());
  return use(key, key == runningKey(self) ? &self : nullptr);
}

}  // namespace moka::jvmti
