// For code that may be called anywhere, and must not run an agent's callback while it holds up other threads.
#pragma once

namespace moka {

// Whether the calling thread has locked the list of threads, as it has while it stops the world.
bool holdsThreadList();

}  // namespace moka
