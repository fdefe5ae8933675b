// The write barrier, which tells the collector of a store of a reference. Every tier, the leaves and the runtime do
// what beforeStore() and afterStore() do, with no safepoint between them and the store. The collector chooses one of
// two kinds at start-up.
//
// Cards. At every safepoint, an old slot that refers to a young object lies on a dirty card.
//
// Ranks. Each region of the heap has a rank, and those of lower rank are emptied earlier. At every safepoint, a slot
// that refers to a lower rank than its own has been recorded. While the collector marks, so has each value that
// was overwritten in an old object.
//
// With either, a store into a young object needs no barrier.
#pragma once

#include <cstdint>

#include "runtime/object/object.h"

namespace moka::heap {

inline constexpr int kCardShift = 9;
inline constexpr uint8_t kDirtyCard = 0;

inline constexpr int kRegionShift = 18;
inline constexpr uint8_t kYoungRank = 0;  // Also that of the object stacks, and of null as a holder.
inline constexpr uint8_t kOldRank = 254;  // The highest of any holder.

// A store is recorded if its slot's `asHolder` is above its value's `asValue`. Both are the region's rank, except that
// marking lowers every `asValue` to 0.
struct RegionRanks {
  uint8_t asHolder;
  uint8_t asValue;
};

// Set by the collector before any object exists.
struct BarrierTables {
  uint8_t* cards = nullptr;      // Indexed by address >> kCardShift.
  RegionRanks* ranks = nullptr;  // Indexed by address >> kRegionShift. Null if the barrier marks cards.
  uintptr_t youngStart = 0;      // With cards, the whole range that the young generation may ever take.
  uintptr_t youngEnd = 0;
};
inline BarrierTables barrier;

inline bool usesRanks() { return barrier.ranks != nullptr; }
// What Java code keeps in a register.
inline const void* barrierTable() { return usesRanks() ? static_cast<void*>(barrier.ranks) : barrier.cards; }

inline RegionRanks& ranksAt(const void* address) {
  return barrier.ranks[reinterpret_cast<uintptr_t>(address) >> kRegionShift];
}

inline bool isYoung(const void* address) {
  if (usesRanks()) return address != nullptr && ranksAt(address).asHolder == kYoungRank;
  return reinterpret_cast<uintptr_t>(address) - barrier.youngStart < barrier.youngEnd - barrier.youngStart;
}

inline void markCard(const void* slot) { barrier.cards[reinterpret_cast<uintptr_t>(slot) >> kCardShift] = kDirtyCard; }
// Marks all cards of a range, unless it is young or the barrier uses ranks.
void markCards(const void* start, size_t bytes);

void recordStore(void* slot, Object* value);

inline void beforeStore(void* slot, Object* value) {
  if (usesRanks() && ranksAt(slot).asHolder > ranksAt(value).asValue) recordStore(slot, value);
}

inline void afterStore(const void* slot) {
  if (!usesRanks()) markCard(slot);
}

// Lets the thread fill a new object without the barrier until its next safepoint, even if the object is not young.
void exemptFromBarrier(Object* fresh);

}  // namespace moka::heap
