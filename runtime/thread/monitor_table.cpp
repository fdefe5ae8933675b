#include "runtime/thread/monitor_table.h"

#include <algorithm>
#include <bit>

#include "runtime/base/mutex.h"
#include "runtime/object/roots.h"

namespace moka {
namespace {

constexpr size_t kLeastSlots = 256;

// Held to add a monitor.
Mutex mutex{LockRank::Tables};
std::vector<Monitor*> monitors;
size_t nextToDeflate = 0;  // An index of those.

}  // namespace

void MonitorTable::insert(Slots& slots, Monitor* monitor) {
  size_t index = monitor->hash_;
  while (slots[index &= slots.size() - 1].load(std::memory_order_relaxed) != nullptr) index++;
  slots[index].store(monitor, std::memory_order_release);
}

// The monitors that follow it are inserted anew, so that no search ends early at its slot.
void MonitorTable::erase(Slots& slots, Monitor* monitor) {
  size_t index = monitor->hash_;
  while (slots[index &= slots.size() - 1] != monitor) index++;
  slots[index].store(nullptr, std::memory_order_relaxed);
  while (Monitor* next = slots[index = (index + 1) & (slots.size() - 1)].load(std::memory_order_relaxed)) {
    slots[index].store(nullptr, std::memory_order_relaxed);
    insert(slots, next);
  }
}

void MonitorTable::rebuild() {
  auto* slots = new Slots(std::bit_ceil(std::max(kLeastSlots, 3 * monitors.size())));
  for (Monitor* monitor : monitors) insert(*slots, monitor);
  outgrown_.push_back(slots_.exchange(slots));
}

Monitor& MonitorTable::findOrAdd(Object* object) {
  std::lock_guard lock(mutex);
  uint32_t word = object->mark.load();
  if ((word & mark::kLockMask) == mark::kInflated) return find(object);

  auto* monitor = monitors.emplace_back(new Monitor);
  monitor->object_ = globalRoots().addAnywhere(object);
  monitor->hash_ = word >> mark::kHashShift;
  Slots* slots = slots_;
  if (slots != nullptr && 2 * monitors.size() <= slots->size()) {
    insert(*slots, monitor);
  } else {
    rebuild();
  }
  do {
    bool isLocked = (word & mark::kLockMask) == mark::kFastLocked;
    monitor->lock_.store(isLocked ? Monitor::kHeld : Monitor::kFree, std::memory_order_relaxed);
    monitor->isUnclaimed_.store(isLocked, std::memory_order_relaxed);
  } while (!object->mark.compare_exchange_weak(word, (word & ~mark::kLockMask) | mark::kInflated));
  return *monitor;
}

std::vector<Monitor*> MonitorTable::all(const NoSafepointScope& /*still*/) {
  std::lock_guard lock(mutex);
  return monitors;
}

void MonitorTable::deflateIdle(const WorldStopped& /*world*/, size_t most) {
  bool seesAll = most >= monitors.size();
  size_t before = monitors.size();
  if (seesAll) nextToDeflate = 0;
  for (size_t left = std::min(most, before); left > 0; left--) {
    if (nextToDeflate >= monitors.size()) nextToDeflate = 0;
    Monitor* monitor = monitors[nextToDeflate];
    if (monitor->users_ != 0 || monitor->virtualUsers_ != 0 || monitor->lock_ != Monitor::kFree) {
      nextToDeflate++;
      continue;
    }
    monitor->object()->mark &= ~mark::kLockMask;
    globalRoots().release(monitor->object_);
    if (!seesAll) erase(*slots_, monitor);
    delete monitor;
    monitors[nextToDeflate] = monitors.back();
    monitors.pop_back();
  }
  if (seesAll && monitors.size() != before) rebuild();
  for (Slots* slots : outgrown_) delete slots;
  outgrown_.clear();
}

}  // namespace moka
