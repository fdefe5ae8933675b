#include "gc/concurrent/young_regions.h"

#include "runtime/thread/threads.h"

namespace moka::gc {

void YoungRegions::open(size_t edenBytes, std::vector<YoungRun> survivors) {
  capacity_ = edenBytes;
  runs_ = std::move(survivors);
  for (YoungRun run : runs_) {
    survivorBytes_ += run.size();
    regionCount_ += regionsFor(run.size());
  }
}

std::vector<YoungRun> YoungRegions::close() {
  closeCurrent();
  takenBytes_ = survivorBytes_ = closedEdenBytes_ = regionCount_ = 0;
  return std::exchange(runs_, {});
}

// A region's first buffer is taken at once, so no run is empty.
void YoungRegions::closeCurrent() {
  if (current_.bottom == nullptr) return;
  runs_.emplace_back(current_.bottom, current_.top);
  closedEdenBytes_ += current_.extent();
  current_ = {};
  buffers_.open(capacity_, 0);
}

// An empty eden takes an object of any size.
char* YoungRegions::takeRegions(size_t bytes, Limit limit, size_t mostUsedRegions) {
  size_t count = regionsFor(bytes);
  if (limit == Limit::Eden && takenBytes_ != 0 && takenBytes_ + count * kRegionBytes > capacity_) return nullptr;
  char* start = regions_.take(count, mostUsedRegions);
  if (start == nullptr) return nullptr;
  takenBytes_ += count * kRegionBytes;
  regionCount_ += count;
  return start;
}

void* YoungRegions::allocate(Tlab& tlab, size_t bytes, Limit limit, size_t mostUsedRegions) {
  std::lock_guard lock(mutex_);
  if (regions_.usedCount() > mostUsedRegions) return nullptr;  // What is left of an overdraft is not for everyone.
  if (bytes > kLargestCopiedBytes) {
    char* start = takeRegions(bytes, limit, mostUsedRegions);
    if (start == nullptr) return nullptr;
    runs_.emplace_back(start, bytes);
    closedEdenBytes_ += bytes;
    tlab.retiredBytes += bytes;
    return start;
  }
  if (void* memory = buffers_.allocate(tlab, bytes)) return memory;
  char* start = takeRegions(bytes, limit, mostUsedRegions);
  if (start == nullptr) return nullptr;
  closeCurrent();
  current_ = {start, start, start + kRegionBytes};
  bool isOverdrawing = limit == Limit::Heap;
  buffers_.open(capacity_, isOverdrawing ? kRegionBytes : std::clamp(capacity_, bytes, kRegionBytes));
  return buffers_.allocate(tlab, bytes);
}

void YoungRegions::fillUnused(const WorldStopped& world) const {
  for (Thread* thread : threads::all(world)) buffers_.fillRest(thread->tlab);
  for (YoungRun run : runs_) fillers_.writeFiller(restAfter(run));
  fillers_.writeFiller({current_.top, current_.end});
}

}  // namespace moka::gc
