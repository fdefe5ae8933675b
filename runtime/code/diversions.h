// Lets a signal handler read JavaStack::divertedReturns, which its own thread or one that stops it may be changing.
#pragma once

#include "runtime/base/patience.h"
#include "runtime/thread/thread.h"

namespace moka {

// Keeps the readers out while it lives. Every change to any thread's divertedReturns needs one.
class ChangingDiversions {
 public:
  ChangingDiversions() {
    writers_++;
    for (Patience patience; readers_ != 0;) patience.wait();
  }
  ~ChangingDiversions() { writers_--; }
  ChangingDiversions(const ChangingDiversions&) = delete;
  ChangingDiversions& operator=(const ChangingDiversions&) = delete;

  // The real return address of a link. It never waits, and is null if a change is under way or the link is not listed.
  static const uint8_t* tryToFind(const Thread& thread, const FrameLink* link) {
    const uint8_t* address = nullptr;
    readers_++;
    if (writers_ == 0) {
      auto found = thread.stack.divertedReturns.find(link);
      if (found != thread.stack.divertedReturns.end()) address = found->second;
    }
    readers_--;
    return address;
  }

 private:
  static inline std::atomic<int> writers_ = 0;
  static inline std::atomic<int> readers_ = 0;
};

}  // namespace moka
