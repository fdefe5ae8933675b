#include "runtime/link/metaspace.h"

#include <algorithm>

#include "runtime/base/flags.h"
#include "runtime/base/low_memory.h"
#include "runtime/base/mutex.h"
#include "runtime/link/errors.h"

namespace moka::metaspace {
namespace {

// The memory that must stay free in one piece after each kind of operation. The margins shrink in steps, so a program
// that has been refused a new class can still define one in a hole that unloading has left, and can still run.
constexpr size_t kMarginAfterDefining = size_t{64} << 20;
constexpr size_t kMarginAfterFillingHole = size_t{48} << 20;
constexpr size_t kMarginAfterRunning = size_t{32} << 20;

std::atomic<size_t> reclaimableAfterUnloading = 0;

Mutex claimMutex{LockRank::Tables};
size_t claimedBytes = 0;

size_t usualMetadataOf(size_t fileBytes) { return 4 * fileBytes; }

// Returns an upper bound on the metadata for a class file. The worst case is a file of nothing but empty members, of
// which it can have at most 65,535 fields and as many methods.
size_t mostMetadataOf(size_t fileBytes) {
  return usualMetadataOf(fileBytes) + std::min(32 * fileBytes, size_t{16} << 20);
}

template <typename TryAgain>
Result<void> collectUntil(Thread& self, TryAgain tryAgain) {
  if (!self.isQuiet && Arena::reclaimableBytes() != 0) {
    collector->collectFull(self, "Metadata GC Threshold");
    if (tryAgain()) return {};
    collector->collectFull(self, "Metadata GC Clear Soft References", true);
  }
  return tryAgain() ? Result<void>() : raiseOutOfMemory(self, "Metaspace");
}

}  // namespace

Claim::~Claim() {
  std::lock_guard lock(claimMutex);
  claimedBytes -= bytes_;
}

bool Claim::tryTake(size_t bytes, size_t margin) {
  std::lock_guard lock(claimMutex);
  if (!Arena::hasFreePiece(claimedBytes + bytes + margin)) return false;
  claimedBytes += bytes;
  bytes_ += bytes;
  return true;
}

bool Claim::tryTakeWithinLimits(size_t fileBytes) {
  if (flags::MaxMetaspaceSize != 0 && Arena::totalBytes() + usualMetadataOf(fileBytes) > flags::MaxMetaspaceSize)
    return false;
  size_t most = mostMetadataOf(fileBytes);
  return tryTake(most, kMarginAfterDefining) || (Arena::hasHole(fileBytes) && tryTake(most, kMarginAfterFillingHole));
}

// Only unloadable classes count towards the threshold for a collection, so an ordinary application never collects for
// its metadata.
bool Claim::tryTakeForClassFile(size_t fileBytes) {
  return Arena::reclaimableBytes() <= std::max(flags::MetaspaceSize, 2 * reclaimableAfterUnloading) &&
         tryTakeWithinLimits(fileBytes);
}

Result<void> Claim::takeForClassFile(Thread& self, size_t fileBytes) {
  if (tryTakeForClassFile(fileBytes)) return {};
  if (!self.isQuiet && collector->startCycle(self, "Metadata GC Threshold") && tryTakeWithinLimits(fileBytes))
    return {};
  return collectUntil(self, [&] { return tryTakeWithinLimits(fileBytes); });
}

Result<void> Claim::takeForTables(Thread& self, size_t bytes) {
  constexpr size_t kLargestSmallStep = size_t{64} << 10;
  if (bytes <= kLargestSmallStep) return checkRoomToRun(self);
  auto take = [&] { return tryTake(bytes, kMarginAfterRunning); };
  return take() ? Result<void>() : collectUntil(self, take);
}

bool hasRoomToRun() { return Arena::hasFreePiece(kMarginAfterRunning); }

Result<void> checkRoomToRun(Thread& self) { return hasRoomToRun() ? Result<void>() : collectUntil(self, hasRoomToRun); }

void afterUnloading() { reclaimableAfterUnloading = Arena::reclaimableBytes(); }

}  // namespace moka::metaspace
