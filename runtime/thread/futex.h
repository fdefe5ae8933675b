// Blocking and waking through Linux futexes. A VM thread must be Safe while it blocks.
#pragma once

#include <atomic>
#include <cstdint>

namespace moka {

// A moment on the monotonic or the wall clock.
struct Deadline {
  static constexpr int64_t kNever = INT64_MAX;

  int64_t nanos = kNever;
  bool isWallClock = false;

  // These make a deadline. One that is too far away to represent becomes kNever.
  static Deadline afterNanos(int64_t nanos);
  static Deadline afterMillis(int64_t millis);
  static Deadline atEpochMillis(int64_t millis);
  bool hasPassed() const;
};

// Blocks until the word is woken or the deadline passes. It returns at once if the word does not hold `expected`, and
// may also return early for no reason.
void futexWait(std::atomic<int32_t>& word, int32_t expected, Deadline deadline = {});
void futexWake(std::atomic<int32_t>& word, int32_t threads);

// A permit that any thread may grant and one thread takes.
class Permit {
 public:
  bool tryTake() { return state_.exchange(kAbsent) == kPresent; }

  // Waits for the permit and takes it. It may also return without the permit, at the deadline or for no reason.
  void await(Deadline deadline) {
    if (state_.fetch_sub(1) == kPresent) return;
    futexWait(state_, kAwaited, deadline);
    state_.exchange(kAbsent);
  }

  void grant() {
    if (state_.exchange(kPresent) == kAwaited) futexWake(state_, 1);
  }

 private:
  static constexpr int32_t kAwaited = -1, kAbsent = 0, kPresent = 1;
  std::atomic<int32_t> state_{kAbsent};
};

}  // namespace moka
