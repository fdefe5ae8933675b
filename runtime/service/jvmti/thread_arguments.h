// Turns the jthread argument of a JVMTI function into a Thread. A null argument means the calling thread.
#pragma once

#include "runtime/object/class.h"
#include "runtime/object/well_known.h"
#include "runtime/service/jvmti/environment.h"
#include "runtime/thread/thread_list.h"
#include "runtime/thread/threads.h"

namespace moka::jvmti {

inline bool isThread(Handle object) { return object && object->klass()->isSubtypeOf(classes.Thread); }

// The Thread of a live java.lang.Thread. It stays valid for as long as the lock is held.
inline Outcome<Thread*> liveThread(Thread& self, const ThreadListLock& /*lock*/, Handle javaThread) {
  if (javaThread.slot() == nullptr) return &self;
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

}  // namespace moka::jvmti
