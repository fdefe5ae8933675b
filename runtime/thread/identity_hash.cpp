#include "runtime/thread/identity_hash.h"

#include "runtime/base/flags.h"

namespace moka {
namespace {

constexpr uint32_t kStoredMask = UINT32_MAX >> mark::kHashShift;

// Turns a counter into 25 bits that look random. Each step is reversible, so this is a permutation, and a thread uses
// every value before it repeats one.
uint32_t scramble(uint32_t count) {
  for (uint32_t odd : {0x9e3779b9U, 0x85ebca6bU}) {
    count = count * odd & kStoredMask;
    count ^= count >> 13;
  }
  return count;
}

// The values of -XX:hashCode that ask for particular hashes.
constexpr flags::Int kAllOnes = 2;
constexpr flags::Int kCountingUp = 3;

uint32_t drawStoredBits(Thread& self) {
  static std::atomic<uint32_t> drawn = 0;
  if (flags::hashCode == kAllOnes) return 1;
  return flags::hashCode == kCountingUp ? ++drawn & kStoredMask : scramble(self.hashCount++);
}

}  // namespace

int32_t hashSpread() { return flags::hashCode == kAllOnes || flags::hashCode == kCountingUp ? 1 : 0x2c1b3c6d; }

int32_t identityHash(Thread& self, Object* object) {
  uint32_t word = object->mark.load(std::memory_order_relaxed);
  while (word >> mark::kHashShift == 0) {
    uint32_t hashed = word | drawStoredBits(self) << mark::kHashShift;
    if (object->mark.compare_exchange_weak(word, hashed)) word = hashed;
  }
  return static_cast<int32_t>((word >> mark::kHashShift) * hashSpread() & INT32_MAX);
}

}  // namespace moka
