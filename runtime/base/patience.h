// Backoff for a loop that waits for another thread. Call wait() in each turn of the loop. It spins at first, then
// yields, and finally sleeps, since the other thread may have lost its processor and need ours.
#pragma once

#include <sched.h>
#include <unistd.h>

#include <cstdint>

#include "runtime/base/x86/instructions.h"

namespace moka {

class Patience {
 public:
  void wait() {
    if (++tries_ < kSpins) {
      cpu::hintSpinning();
    } else if (tries_ < kYields) {
      sched_yield();
    } else {
      usleep(kSleepMicros);
    }
  }

 private:
  static constexpr int kSpins = 100;
  static constexpr int kYields = 2000;
  static constexpr int kSleepMicros = 50;
  int64_t tries_ = 0;
};

}  // namespace moka
