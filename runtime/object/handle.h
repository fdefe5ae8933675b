// Handles, through which C++ refers to Java objects. The collector updates a handle when its object moves, so a handle
// stays valid across a safepoint, which a raw Object pointer does not. Any function that takes a Thread& may move
// objects, so never write `handle->...` or `handle.get()` in the same expression as a call of such a function.
#pragma once

#include <bit>
#include <vector>

#include "runtime/base/check.h"
#include "runtime/object/object.h"

namespace moka {

class RootVisitor;

// A handle is the address of a root slot. A JNI reference is the same address.
class Handle {
 public:
  Handle() = default;
  explicit Handle(Object** slot) : slot_(slot) {}

  Object* get() const { return slot_ != nullptr ? *slot_ : nullptr; }
  Object* operator->() const { return *slot_; }
  explicit operator bool() const { return get() != nullptr; }
  bool operator==(Handle other) const { return get() == other.get(); }
  Object** slot() const { return slot_; }

 private:
  Object** slot_ = nullptr;
};

// A thread's stack of handles, which also holds its JNI local references. It grows by blocks, so no handle moves.
class HandleArea {
 public:
  static constexpr uintptr_t kBlockBytes = 4096;

  HandleArea();
  ~HandleArea();
  HandleArea(const HandleArea&) = delete;
  HandleArea& operator=(const HandleArea&) = delete;

  Handle push(Object* object) {
    if (object == nullptr) return {};
    if (isEndOfBlock(top)) [[unlikely]]
      enterNextBlock();
    *top = object;
    return Handle(top++);
  }

  // The top of an empty area.
  Object** bottom() const;
  // Whether the slot is a handle that is in use in this area. The address must be readable.
  bool contains(Object** slot) const;
  void visit(RootVisitor& visitor);

  // These two serve JNI, which deletes local references in any order. clear() empties a slot, and lowers the top over
  // empty slots but not below `floor`, which is an earlier top. takeCleared() returns an emptied slot above `floor` for
  // reuse.
  void clear(Object** slot, Object** floor);
  Object** takeCleared(Object** floor);  // Null if there is none.

  // The first free slot. Setting it to an earlier value releases the handles made since.
  Object** top;

 private:
  struct Block;

  // A block is aligned to its size, and its last word is no slot.
  static bool isEndOfBlock(Object** position) { return reinterpret_cast<uintptr_t>(position + 1) % kBlockBytes == 0; }
  void enterNextBlock();

  Block* first_;
  // The slots that clear() has emptied, oldest first. One may have been released or reused since.
  std::vector<Object**> cleared_;
};

// An argument or result of a call between C++ and Java.
class Value {
 public:
  Value() = default;
  Value(bool value) : Value(int32_t{value}) {}
  Value(int32_t value) : type_(BasicType::Int), bits_(static_cast<uint32_t>(value)) {}
  Value(int64_t value) : type_(BasicType::Long), bits_(value) {}
  Value(float value) : type_(BasicType::Float), bits_(std::bit_cast<uint32_t>(value)) {}
  Value(double value) : type_(BasicType::Double), bits_(std::bit_cast<uint64_t>(value)) {}
  Value(Handle value) : type_(BasicType::Reference), bits_(std::bit_cast<uint64_t>(value.slot())) {}
  Value(const void*) = delete;

  static Value primitive(BasicType type, uint64_t bits) {
    Value value;
    value.type_ = stackType(type);
    value.bits_ = bits;
    return value;
  }

  BasicType type() const { return type_; }
  int32_t asInt() const { return static_cast<int32_t>(bits_); }
  int64_t asLong() const { return static_cast<int64_t>(bits_); }
  float asFloat() const { return std::bit_cast<float>(asInt()); }
  double asDouble() const { return std::bit_cast<double>(bits_); }
  Handle asHandle() const { return Handle(std::bit_cast<Object**>(bits_)); }

  // Converts to an interpreter slot. A reference becomes a raw pointer, which is valid only until the next safepoint.
  Slot asSlot() const { return type_ == BasicType::Reference ? Slot{.ref = asHandle().get()} : Slot{.bits = bits_}; }

 private:
  BasicType type_ = BasicType::Void;
  uint64_t bits_ = 0;
};

}  // namespace moka
