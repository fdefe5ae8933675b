// Reads and writes references in the heap. All C++ outside the collector must use these functions, which handle
// compression and the write barrier. A load is an acquire and a store is a release.
//
// Invariant: at every safepoint, an old slot that refers to a young object lies on a dirty card. So no safepoint may
// fall between a reference store and its card mark.
#pragma once

#include <atomic>
#include <cstdint>

#include "runtime/object/object.h"

namespace moka::heap {

inline constexpr int kCardShift = 9;
inline constexpr uint8_t kDirtyCard = 0;

// Set by the collector before any object exists.
struct Geometry {
  bool compressed = false;  // A reference in the heap is its address >> shift, in 32 bits.
  int shift = 0;
  // The card table, indexed by address >> kCardShift. Java code keeps it in a register.
  uint8_t* cardBase = nullptr;
  uintptr_t youngStart = 0;  // The whole range that the young generation may ever take.
  uintptr_t youngEnd = 0;
};
inline Geometry geometry;

inline int referenceSize() { return geometry.compressed ? 4 : 8; }
inline int sizeOf(BasicType type) { return type == BasicType::Reference ? referenceSize() : primitiveSize(type); }
inline int64_t elementOffset(int64_t index) { return Object::kElementsOffset + index * referenceSize(); }

inline bool isYoung(const Object* object) {
  return reinterpret_cast<uintptr_t>(object) - geometry.youngStart < geometry.youngEnd - geometry.youngStart;
}

inline Object* decode(uint32_t narrow) { return reinterpret_cast<Object*>(uintptr_t{narrow} << geometry.shift); }
inline uint32_t encode(Object* object) { return reinterpret_cast<uintptr_t>(object) >> geometry.shift; }
inline void markCard(const void* slot) {
  geometry.cardBase[reinterpret_cast<uintptr_t>(slot) >> kCardShift] = kDirtyCard;
}

inline Object* load(Object* holder, int64_t offset) {
  return geometry.compressed ? decode(holder->at<std::atomic<uint32_t>>(offset).load(std::memory_order_acquire))
                             : holder->at<std::atomic<Object*>>(offset).load(std::memory_order_acquire);
}

inline void store(Object* holder, int64_t offset, Object* value) {
  if (geometry.compressed) {
    holder->at<std::atomic<uint32_t>>(offset).store(encode(value), std::memory_order_release);
  } else {
    holder->at<std::atomic<Object*>>(offset).store(value, std::memory_order_release);
  }
  markCard(holder->address(offset));
}

// Orders the initialisation of new objects before all later stores. Generated code may publish a reference with a plain
// store, and a thread that reads it must still see a valid header, the length, and the initial contents.
inline void fenceBeforePublishing() { std::atomic_thread_fence(std::memory_order_release); }

inline Object* loadElement(Object* array, int32_t index) { return load(array, elementOffset(index)); }
inline void storeElement(Object* array, int32_t index, Object* value) { store(array, elementOffset(index), value); }

// Atomically stores `value` if the slot holds `expected`. Returns what the slot held before.
Object* compareAndExchange(Object* holder, int64_t offset, Object* expected, Object* value);

// Marks all cards of a range as dirty, unless the range is young.
void markCards(const void* start, size_t bytes);

// Like memmove, but no aligned value of up to 8 bytes is ever seen torn. Compiled code calls these two as leaves.
void copyElements(void* to, const void* from, size_t bytes);
// Like copyElements(), for references: it also marks the destination's cards.
void copyReferences(void* to, const void* from, size_t bytes);

}  // namespace moka::heap
