// Routes each compilation request to the queue of the right back end: the baseline one or LLVM. A request that the
// AOT cache may be able to serve first passes through a queue of its own.
#pragma once

#include "jit/policy/compile_queue.h"

namespace moka::jit {

// Adds the task to its back end's queue, unless the AOT cache has its code. CompileQueue::request() says when that
// waits for the compilation.
void request(Thread& self, const CompileTask& task);

// Takes no more requests, and waits until those that were made are done.
void finishRequests(Thread& self);

// Drops, from all queues, the waiting tasks of classes that are being unloaded. The caller holds policyMutex.
void dropUnloadingTasks();

}  // namespace moka::jit
