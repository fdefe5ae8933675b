// Reads and writes references in the heap. All C++ outside the collector must use these functions, which handle
// compression and the write barrier. A load is an acquire and a store is a release.
#pragma once

#include <atomic>
#include <cstdint>

#include "runtime/object/object.h"
#include "runtime/object/write_barrier.h"

namespace moka::heap {

// Set by the collector before any object exists.
struct Geometry {
  bool compressed = false;  // A reference in the heap is its address >> shift, in 32 bits.
  int shift = 0;
  // The most bytes that a thread may copy or clear between two polls, if the collector has a goal for its pauses.
  size_t bytesBetweenPolls = SIZE_MAX;
};
inline Geometry geometry;

inline int referenceSize() { return geometry.compressed ? 4 : 8; }
inline int sizeOf(BasicType type) { return type == BasicType::Reference ? referenceSize() : primitiveSize(type); }
inline int64_t elementOffset(int64_t index) { return Object::kElementsOffset + index * referenceSize(); }

inline Object* decode(uint32_t narrow) { return reinterpret_cast<Object*>(uintptr_t{narrow} << geometry.shift); }
inline uint32_t encode(Object* object) { return reinterpret_cast<uintptr_t>(object) >> geometry.shift; }

inline Object* loadSlot(const void* slot) {
  return geometry.compressed ? decode(static_cast<const std::atomic<uint32_t>*>(slot)->load(std::memory_order_acquire))
                             : static_cast<const std::atomic<Object*>*>(slot)->load(std::memory_order_acquire);
}

inline void storeSlot(void* slot, Object* value) {
  beforeStore(slot, value);
  if (geometry.compressed) {
    static_cast<std::atomic<uint32_t>*>(slot)->store(encode(value), std::memory_order_release);
  } else {
    static_cast<std::atomic<Object*>*>(slot)->store(value, std::memory_order_release);
  }
  afterStore(slot);
}

inline Object* load(Object* holder, int64_t offset) { return loadSlot(holder->address(offset)); }
inline void store(Object* holder, int64_t offset, Object* value) { storeSlot(holder->address(offset), value); }

// Orders the initialisation of new objects before all later stores. Generated code may publish a reference with a plain
// store, and a thread that reads it must still see a valid header, the length, and the initial contents.
inline void fenceBeforePublishing() { std::atomic_thread_fence(std::memory_order_release); }

inline Object* loadElement(Object* array, int32_t index) { return load(array, elementOffset(index)); }
inline void storeElement(Object* array, int32_t index, Object* value) { store(array, elementOffset(index), value); }

// Atomically stores `value` if the slot holds `expected`. Returns what the slot held before.
Object* compareAndExchange(Object* holder, int64_t offset, Object* expected, Object* value);

// Like memmove, but no aligned value of up to 8 bytes is ever seen torn. Compiled code calls these two as leaves.
void copyElements(void* to, const void* from, size_t bytes);
// Like copyElements(), for references, with the write barrier.
void copyReferences(void* to, const void* from, size_t bytes);
void clearReferences(void* start, size_t bytes);

}  // namespace moka::heap
