// Helpers that build loads and stores of the VM's own structures, such as headers, classes and threads. The frontend
// and lowering both use them.
#pragma once

#include <cstddef>

#include "jit/ir/builder.h"
#include "runtime/object/class.h"
#include "runtime/object/heap.h"

namespace moka::jit {

constexpr Type typeOf(BasicType type) {
  switch (type) {
    case BasicType::Long: return Type::I64;
    case BasicType::Float: return Type::F32;
    case BasicType::Double: return Type::F64;
    case BasicType::Reference: return Type::Ref;
    case BasicType::Void: return Type::Void;
    default: return Type::I32;
  }
}

constexpr MemoryType memoryTypeOf(BasicType type) {
  using enum MemoryType;
  constexpr MemoryType kTypes[] = {U8, I8, U16, I16, I32, F32, I64, F64, HeapRef};
  return kTypes[static_cast<int>(type)];
}

inline int sizeOf(MemoryType type) {
  constexpr int kSizes[] = {1, 1, 2, 2, 4, 4, 8, 4, 8, 0, 8};
  return type == MemoryType::HeapRef ? heap::referenceSize() : kSizes[static_cast<int>(type)];
}

constexpr Alias arrayAlias(BasicType element) {
  return kAliasFirstArray + static_cast<Alias>(element == BasicType::Boolean ? BasicType::Byte : element);
}

inline Access elementAccess(BasicType element) {
  return {.type = memoryTypeOf(element),
          .scale = static_cast<uint8_t>(heap::sizeOf(element)),
          .offset = Object::kElementsOffset,
          .alias = arrayAlias(element)};
}

// An access to something that never changes, so that its loads may be shared, moved and folded.
constexpr Access immutableAt(MemoryType type, size_t offset) {
  return {.type = type, .offset = static_cast<int32_t>(offset), .alias = kAliasImmutable};
}

// An access to changing state of the VM, which no pass may remove or reorder.
constexpr Access vmStateAt(MemoryType type, size_t offset) {
  return {.type = type, .ordering = Ordering::Volatile, .offset = static_cast<int32_t>(offset), .alias = kAliasVm};
}

// Loads a 32-bit Low pointer that never changes once compiled code can reach its holder.
inline Node* loadLow(Builder& b, Node* holder, size_t offset, Node* index = nullptr) {
  return b.load(immutableAt(MemoryType::U32, offset), holder, index);
}

inline Node* loadClassOf(Builder& b, Node* object) { return loadLow(b, object, Object::kClassOffset); }

inline Node* loadLength(Builder& b, Node* array) {
  return b.load(immutableAt(MemoryType::I32, Object::kLengthOffset), array);
}

// Builds Class::supertypeEntry(): finds where `klass`'s hash table would list `type`. Returns the table and the entry's
// offset.
inline std::pair<Node*, Node*> findSupertypeEntry(Builder& b, Node* klass, Node* type) {
  Node* multiplier = b.load(immutableAt(MemoryType::I32, offsetof(Class, supertypeMultiplier)), klass);
  Node* mask = b.load(immutableAt(MemoryType::I32, offsetof(Class, supertypeMask)), klass);
  Node* hash = b.binary(Op::UShr, b.binary(Op::Mul, multiplier, b.convert(Type::I32, type)), Class::kSupertypeShift);
  return {loadLow(b, klass, offsetof(Class, supertypes)), b.binary(Op::And, hash, mask)};
}

}  // namespace moka::jit
