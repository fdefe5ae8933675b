// The layout of a Java object: a 32-bit mark word, then the 32-bit address of its class. An array adds its length.
#pragma once

#include <atomic>
#include <cstdint>

#include "runtime/base/basic_type.h"

namespace moka {

struct Class;

// The bits of the mark word. A new object's mark is zero. Outside a collection, every change to a mark word is a single
// atomic instruction, because other threads may lock or hash the object at the same time.
namespace mark {
inline constexpr uint32_t kLockMask = 3;
inline constexpr uint32_t kUnlocked = 0;
inline constexpr uint32_t kFastLocked = 1;  // The owner lists the object on its lock stack.
inline constexpr uint32_t kInflated = 2;    // The object has a Monitor, which records the owner.
inline constexpr uint32_t kForwarded = 3;   // Only during a collection: the whole header is the new address.
// Set by a young collection in an object that it had to leave in place.
inline constexpr uint32_t kPromotionFailed = 4;
inline constexpr int kAgeShift = 3;
inline constexpr uint32_t kMaxAge = 15;
inline constexpr int kHashShift = 7;  // The top 25 bits; zero until the identity hash is first asked for.

// A biased lock looks fast-locked, and has its thread's ticket in place of a hash: see runtime/thread/biased_locking.h.
// No hash is as high as a ticket.
inline constexpr uint32_t kTicketCount = 1 << 14;
inline constexpr uint32_t kFirstTicket = (1 << (32 - kHashShift)) - kTicketCount;
inline constexpr uint32_t kBiasMask = ~0U << kHashShift | kLockMask;  // The bits that name a bias.
inline bool isBiased(uint32_t word) { return word >> kHashShift >= kFirstTicket; }
}  // namespace mark

struct Object {
  static constexpr int kMarkOffset = 0;
  static constexpr int kClassOffset = 4;
  static constexpr int kHeaderSize = 8;
  static constexpr int kLengthOffset = 8;
  static constexpr int kElementsOffset = 16;
  static constexpr int kAlignment = 8;
  static constexpr int32_t kMaxArrayLength = INT32_MAX - 2;

  std::atomic<uint32_t> mark;
  uint32_t classWord;

  Class* klass() const { return reinterpret_cast<Class*>(uintptr_t{classWord}); }

  char* address(int64_t offset) { return reinterpret_cast<char*>(this) + offset; }

  // A primitive field, or a pointer to VM data in an injected field. References go through heap::load and heap::store.
  template <typename T>
  T& at(int64_t offset) {
    return *reinterpret_cast<T*>(address(offset));
  }

  int32_t length() { return at<int32_t>(kLengthOffset); }

  template <typename T>
  T* elements() {
    return reinterpret_cast<T*>(address(kElementsOffset));
  }
};

// A local variable, operand or argument. A long or double takes two slots, and its value is in the first. When a slot
// holds a 32-bit value, its upper half is undefined.
union Slot {
  uint64_t bits;
  int32_t i;
  int64_t l;
  float f;
  double d;
  Object* ref;
};

}  // namespace moka
