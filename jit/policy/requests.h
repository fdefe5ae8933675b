// Routes each compilation request to the queue of the right back end: the baseline one or LLVM.
#pragma once

#include "jit/policy/compile_queue.h"

namespace moka::jit {

// Adds the task to its back end's queue. CompileQueue::request() says when that waits for the compilation.
void request(Thread& self, const CompileTask& task);

// Drops, from both queues, the waiting tasks of classes that are being unloaded. The caller holds policyMutex.
void dropUnloadingTasks();

}  // namespace moka::jit
