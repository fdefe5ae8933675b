#include "runtime/service/jvmti/service_thread.h"

#include <deque>

#include "runtime/library/bindings.h"
#include "runtime/object/events.h"
#include "runtime/service/jvmti/function_table.h"

namespace moka::jvmti {
namespace {

Mutex mutex{LockRank::Leaf};
std::deque<std::function<void(Thread&)>> jobs;
Permit hasJobs;
std::atomic<bool> isNeeded = false;

// Null if none is waiting.
std::function<void(Thread&)> takeJob() {
  std::lock_guard lock(mutex);
  if (jobs.empty()) return nullptr;
  std::function<void(Thread&)> job = std::move(jobs.front());
  jobs.pop_front();
  return job;
}

void serve(Thread& self) {
  for (;;) {
    while (std::function<void(Thread&)> job = takeJob()) job(self);
    SafeScope safe(self);
    hasJobs.await({});
  }
}

void startOnce(Thread& self) {
  static std::atomic<bool> hasStarted = false;
  if (!isNeeded || hasStarted.exchange(true)) return;
  KeepPendingException kept(self);
  if (!library::startDaemon(self, "Service Thread", serve, threads::Visibility::Nobody)) hasStarted = false;
}

const Subscription kListen(tableIsBeingFilled, [](FunctionTable& /*table*/) { events::started.listen(startOnce); });

}  // namespace

void needServiceThread() {
  isNeeded = true;
  if (Thread* self = Thread::current(); self != nullptr && phase == JVMTI_PHASE_LIVE) {
    RunningScope running(*self);
    startOnce(*self);
  }
}

void runOnServiceThread(std::function<void(Thread&)> job) {
  std::lock_guard lock(mutex);
  jobs.push_back(std::move(job));
  hasJobs.grant();
}

}  // namespace moka::jvmti
