// Under -Xbatch, the threads that have work after a collection take turns: first the JDK's reference handler, then the
// cleaners that it wakes, and then the thread whose allocation caused the collection. Otherwise they would race for
// their counters and for the reference queues, and no run would compile like another.
#pragma once

#include <string_view>

namespace moka {
class Thread;
}

namespace moka::reference_turn {

inline constinit thread_local bool isDue = false;

// Waits for the handler and the cleaners, unless this thread cannot wait here. May reach a safepoint.
void give(Thread& self);

// The current thread is about to wake `sleeper`. A daemon that the handler wakes counts as a cleaner.
void offer(Thread& sleeper);
// Call this before starting a thread. The JDK's own cleaners begin with a turn, and then it returns true: the caller
// must give() once the thread has started.
bool offerFirst(Thread& starting, std::string_view name);
// A thread calls this before it waits, parks, sleeps or ends.
void end(Thread& self);
// A thread calls this after it has waited or parked. May reach a safepoint.
void take(Thread& self);

}  // namespace moka::reference_turn
