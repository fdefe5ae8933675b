#include "gc/concurrent/regions.h"

#include <cstring>

namespace moka::gc {
namespace {

constexpr Rank kNullAsValue = 255;
constexpr size_t kMostDiscardedAtOnce = 16;

}  // namespace

// The table of ranks starts at address 0, so that null needs no test. Its untouched pages use no memory, and give the
// object stacks the lowest rank.
bool Regions::reserve() {
  count_ = (spaces_.old.end - bottom()) / kRegionBytes;
  size_t entries = regionsFor(reinterpret_cast<uintptr_t>(bottom()) + spaces_.reservedBytes());
  if (!ranks_.reserve(entries * sizeof(heap::RegionRanks)) || !regions_.reserve(count_ * sizeof(Region)) ||
      !states_.reserve(count_)) {
    return false;
  }
  for (const Reservation* table : {&ranks_, &regions_, &states_}) table->preferHugePages(0);
  heap::barrier.ranks = ranks_.start<heap::RegionRanks>();
  setMarking(false);
  return true;
}

void Regions::setState(size_t index, State state) {
  State former = std::exchange(states()[index], state);
  usedCount_ += int{state == State::Used} - int{former == State::Used};
  residentFreeCount_ += int{state == State::Resident} - int{former == State::Resident};
  if (state != State::Used) lowestFree_ = std::min(lowestFree_, index);
  if (state == State::Absent) lowestAbsent_ = std::min(lowestAbsent_, index);
  topIndex_ = std::max(topIndex_.load(), index + 1);
}

char* Regions::take(size_t count, size_t mostUsed) {
  std::lock_guard lock(mutex_);
  if (usedCount_ + count > mostUsed) return nullptr;
  while (lowestFree_ < count_ && states()[lowestFree_] == State::Used) lowestFree_++;
  State* end = states() + count_;
  State* run = std::search_n(states() + lowestFree_, end, count, State::Used, std::not_equal_to());
  if (run == end) return nullptr;
  size_t first = run - states();
  for (size_t index = first; index < first + count; index++) setState(index, State::Used);
  return startOf(first);
}

void Regions::release(char* start, size_t count) {
  if (flags::StressGC != 0 || flags::StressConcurrentGC) std::memset(start, kPoison, count * kRegionBytes);
  std::lock_guard lock(mutex_);
  for (size_t index = indexOf(start); count > 0; count--, index++) {
    setRank(startOf(index), kYoungRank);
    setState(index, State::Resident);
  }
}

void Regions::resetTo(char* top) {
  size_t used = regionsFor(top - bottom());
  std::unique_lock lock(mutex_);
  for (size_t index = 0; index < used; index++) setState(index, State::Used);
  lock.unlock();
  makeOld(bottom(), used);
  for (size_t index = used; index < topIndex_; index++) {
    if (states()[index] == State::Used) release(startOf(index), 1);
  }
}

void Regions::makeOld(char* start, size_t count) {
  for (char* region = start; region < start + count * kRegionBytes; region += kRegionBytes) {
    setRank(region, kOldRank);
    at(region) = {.usedBytes = kRegionBytes, .gapBytes = 0, .sweptBy = sweepNumber_, .isShared = count > 1};
  }
}

void Regions::setMarking(bool isOn) {
  isMarking_ = isOn;
  for (char *region = bottom(), *end = top(); region < end; region += kRegionBytes) setRank(region, rankOf(region));
  heap::ranksAt(nullptr).asValue = isOn ? kYoungRank : kNullAsValue;
}

void Regions::prepareFree() {
  std::unique_lock lock(mutex_);
  while (lowestAbsent_ < count_ && states()[lowestAbsent_] != State::Absent) lowestAbsent_++;
  if (lowestAbsent_ == count_) return;
  char* start = startOf(lowestAbsent_);
  setState(lowestAbsent_, State::Resident);
  lock.unlock();
  touch(start, kRegionBytes);
}

// The highest go first, since the lowest are the first to be used again.
bool Regions::discardFree(size_t kept) {
  std::lock_guard lock(mutex_);
  if (residentFreeCount_ == 0 || residentCount() <= kept || flags::AlwaysPreTouch) return false;
  size_t end = topIndex_;
  while (states()[end - 1] != State::Resident) end--;
  size_t first = end;
  while (first > 0 && end - first < kMostDiscardedAtOnce && states()[first - 1] == State::Resident &&
         residentCount() > kept)
    setState(--first, State::Absent);
  discard(startOf(first), startOf(end));
  return true;
}

}  // namespace moka::gc
