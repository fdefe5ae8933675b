// Sends each request for code to the queue of the back end that makes it.
#pragma once

#include "jit/policy/compile_queue.h"

namespace moka::jit {

// Adds the task to its queue, or heats the same one there. Waits for it if it is a trial, or under -Xbatch.
void request(Thread& self, const CompileTask& task);

// With policyMutex: drops the tasks of classes that a full collection did not reach.
void dropUnloadingTasks();

}  // namespace moka::jit
