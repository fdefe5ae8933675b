// How much metadata there may be, and when classes are collected to make room for more.
//
// An arena cannot refuse, so every step that a program can repeat asks here first, and throws OutOfMemoryError unless
// a margin is free in one piece. The small steps draw on that margin, and a step of any size takes a Claim beside it.
#pragma once

#include <cstddef>

#include "runtime/base/result.h"

namespace moka {

class Thread;

namespace metaspace {

// Room for one step, on which no other claim counts while this one lives.
class Claim {
 public:
  Claim() = default;
  ~Claim();
  Claim(const Claim&) = delete;
  Claim& operator=(const Claim&) = delete;

  // For a class that a program defines. It is held to -XX:MaxMetaspaceSize. False if a collection must come first.
  bool tryTakeForClassFile(size_t fileBytes);
  // These may collect, and throw if that does not help.
  Result<void> takeForClassFile(Thread& self, size_t fileBytes);
  Result<void> takeForTables(Thread& self, size_t bytes);

 private:
  bool tryTake(size_t bytes, size_t margin);
  bool tryTakeWithinLimits(size_t fileBytes);

  size_t bytes_ = 0;
};

// For the small steps of running code: the JDK's own classes, arrays, sites, constants, profiles and stubs.
bool hasRoomToRun();
// May collect.
Result<void> checkRoomToRun(Thread& self);

void afterUnloading();

}  // namespace metaspace
}  // namespace moka
