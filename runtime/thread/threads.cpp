#include "runtime/thread/threads.h"

#include "runtime/object/well_known.h"
#include "runtime/thread/thread_list.h"

namespace moka::threads {

std::span<Thread* const> all(const WorldStopped& /*world*/) { return ThreadList::instance().threads; }

Thread* of(Object* javaThread) { return javaThread->at<std::atomic<Thread*>>(offsets.Thread_eetop).load(); }

std::vector<Handle> javaThreads(Thread& self) {
  ThreadListLock lock(self);
  std::vector<Handle> live;
  for (Thread* thread : ThreadList::instance().liveJavaThreads()) {
    if (thread->internalName.empty()) live.push_back(self.handle(thread->javaThread));  // Not an agent's thread.
  }
  return live;
}

void setStatus(Thread& self, ThreadStatus status) {
  if (self.javaThread == nullptr || java_thread::status(self.javaThread) == status) return;
  self.blocking.blocked.end();
  self.blocking.waited.end();
  if (status == ThreadStatus::Blocked) {
    self.blocking.blocked.begin();
  } else if (status != ThreadStatus::Runnable) {
    self.blocking.waited.begin();
  }
  java_thread::setStatus(self.javaThread, status);
}

}  // namespace moka::threads
