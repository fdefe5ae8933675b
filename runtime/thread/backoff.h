// Exponential backoff for a thread that spins on a lock. Each attempt takes the lock's cache line away from its owner,
// so the pause between attempts doubles until the thread gives up.
#pragma once

#include "runtime/base/x86/instructions.h"

namespace moka {

class Backoff {
 public:
  bool mayRetry() const { return pauses_ <= kMostPauses; }

  void wait() {
    for (int i = 0; i < pauses_; i++) cpu::hintSpinning();
    pauses_ *= 2;
  }

 private:
  static constexpr int kMostPauses = 128;
  int pauses_ = 16;
};

}  // namespace moka
