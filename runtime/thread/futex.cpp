#include "runtime/thread/futex.h"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <ctime>

namespace moka {
namespace {

constexpr int64_t kNanosPerMilli = 1'000'000;
constexpr int64_t kNanosPerSecond = 1'000'000'000;

int64_t now(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return time.tv_sec * kNanosPerSecond + time.tv_nsec;
}

int64_t toNanos(int64_t millis) {
  return millis > Deadline::kNever / kNanosPerMilli ? Deadline::kNever : std::max<int64_t>(millis, 0) * kNanosPerMilli;
}

}  // namespace

Deadline Deadline::afterNanos(int64_t nanos) {
  int64_t start = now(CLOCK_MONOTONIC);
  return {nanos > kNever - start ? kNever : start + nanos};
}

Deadline Deadline::afterMillis(int64_t millis) { return afterNanos(toNanos(millis)); }

Deadline Deadline::atEpochMillis(int64_t millis) { return {toNanos(millis), true}; }

bool Deadline::hasPassed() const {
  return nanos != kNever && now(isWallClock ? CLOCK_REALTIME : CLOCK_MONOTONIC) >= nanos;
}

void futexWait(std::atomic<int32_t>& word, int32_t expected, Deadline deadline) {
  timespec time{deadline.nanos / kNanosPerSecond, deadline.nanos % kNanosPerSecond};
  syscall(SYS_futex, &word, FUTEX_WAIT_BITSET_PRIVATE | (deadline.isWallClock ? FUTEX_CLOCK_REALTIME : 0), expected,
          deadline.nanos == Deadline::kNever ? nullptr : &time, nullptr, FUTEX_BITSET_MATCH_ANY);
}

void futexWake(std::atomic<int32_t>& word, int32_t threads) { syscall(SYS_futex, &word, FUTEX_WAKE_PRIVATE, threads); }

}  // namespace moka
