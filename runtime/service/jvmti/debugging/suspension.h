// Which threads an agent has suspended.
#pragma once

#include "runtime/service/jvmti/environment.h"

namespace moka::jvmti {

// The thread is alive. The answer stays true for as long as the list of threads is locked.
bool isSuspended(ThreadKey key);

// Stops the calling thread at its next poll, if the thread that it now runs is suspended.
void followSuspension(Thread& self);

// Drops what is known of a thread that has ended.
void forgetSuspension(ThreadKey key);

}  // namespace moka::jvmti
