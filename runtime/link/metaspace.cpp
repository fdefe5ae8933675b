#include "runtime/link/metaspace.h"

#include <algorithm>

#include "runtime/base/low_memory.h"
#include "runtime/base/process_flags.h"
#include "runtime/link/errors.h"

namespace moka::metaspace {
namespace {

constexpr size_t kMarginAfterDefining = size_t{128} << 20;
constexpr size_t kMarginAfterRunning = size_t{32} << 20;

std::atomic<size_t> reclaimableAfterUnloading = 0;

bool fits(size_t bytes) {
  return Arena::availableBytes() >= bytes + kMarginAfterDefining &&
         (flags::MaxMetaspaceSize == 0 || Arena::totalBytes() + bytes <= flags::MaxMetaspaceSize);
}

}  // namespace

// Classes that never unload do not count towards a collection, so a plain application has none for its metadata.
bool hasRoomToDefine(size_t bytes) {
  return fits(bytes) && Arena::reclaimableBytes() <= std::max(flags::MetaspaceSize, 2 * reclaimableAfterUnloading);
}

Result<void> makeRoomToDefine(Thread& self, size_t bytes) {
  collector->collectFull(self, "Metadata GC Threshold");
  if (!fits(bytes)) collector->collectFull(self, "Metadata GC Clear Soft References", true);
  return fits(bytes) ? Result<void>() : raiseOutOfMemory(self, "Metaspace");
}

bool hasRoomToRun() { return Arena::availableBytes() >= kMarginAfterRunning; }

Result<void> checkRoomToRun(Thread& self) {
  return hasRoomToRun() ? Result<void>() : raiseOutOfMemory(self, "Metaspace");
}

void afterUnloading() { reclaimableAfterUnloading = Arena::reclaimableBytes(); }

}  // namespace moka::metaspace
