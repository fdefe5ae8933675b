// Limits the memory for metadata, and runs a collection to unload classes when it is short.
//
// An allocation from an arena cannot fail gracefully. So every operation that a program can repeat asks here first, and
// throws OutOfMemoryError unless a margin of memory is free in one piece. Small operations simply draw on that margin.
// One that may be large takes a Claim, which reserves its size on top of the margin.
#pragma once

#include <cstddef>

#include "runtime/base/result.h"

namespace moka {

class Thread;

namespace metaspace {

// A reservation of metadata memory for one operation. While it lives, other claims cannot count on that memory.
class Claim {
 public:
  Claim() = default;
  ~Claim();
  Claim(const Claim&) = delete;
  Claim& operator=(const Claim&) = delete;

  // Reserves room for a class that a program defines, within -XX:MaxMetaspaceSize. Returns false if a collection must
  // come first.
  bool tryTakeForClassFile(size_t fileBytes);
  // These reserve room for a class file, or for dispatch tables. They run a full collection if they must, and throw
  // OutOfMemoryError if that does not help.
  Result<void> takeForClassFile(Thread& self, size_t fileBytes);
  Result<void> takeForTables(Thread& self, size_t bytes);

 private:
  bool tryTake(size_t bytes, size_t margin);
  bool tryTakeWithinLimits(size_t fileBytes);

  size_t bytes_ = 0;
};

// Whether there is room for the small allocations that running code causes: the JDK's own classes, array classes,
// sites, constants, profiles and stubs.
bool hasRoomToRun();
// Throws OutOfMemoryError unless hasRoomToRun(), after trying a full collection.
Result<void> checkRoomToRun(Thread& self);

// Notes how much unloadable metadata a full collection has left, which sets the threshold for the next one.
void afterUnloading();

}  // namespace metaspace
}  // namespace moka
