// A Java thread that sends the events which arise where no callback could run: in a collection, or on a compiler's
// thread.
#pragma once

#include <functional>

#include "runtime/base/event.h"
#include "runtime/thread/thread.h"

namespace moka::jvmti {

// Starts the thread, if it has not started. Before the live phase, it starts when that begins.
void needServiceThread();

// Queues a job, which runs on a Running thread. Any thread may call this, also while the world is stopped.
void runOnServiceThread(std::function<void(Thread&)> job);

// The VMDeath event is about to be sent, so this is the last chance to send any other.
inline constinit Event<Thread&> vmIsDying;

}  // namespace moka::jvmti
