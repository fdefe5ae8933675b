// The types that Java values have in fields, arrays and signatures.
#pragma once

#include <cstddef>
#include <cstdint>

namespace moka {

enum class BasicType : uint8_t { Boolean, Byte, Char, Short, Int, Float, Long, Double, Reference, Void };
inline constexpr int kBasicTypeCount = 10;

// The type that a field or return descriptor names by its first character.
constexpr BasicType basicTypeOf(char descriptor) {
  switch (descriptor) {
    case 'Z': return BasicType::Boolean;
    case 'B': return BasicType::Byte;
    case 'C': return BasicType::Char;
    case 'S': return BasicType::Short;
    case 'I': return BasicType::Int;
    case 'F': return BasicType::Float;
    case 'J': return BasicType::Long;
    case 'D': return BasicType::Double;
    case 'V': return BasicType::Void;
    default: return BasicType::Reference;
  }
}

// The reverse of basicTypeOf(). For a reference it gives 'L'.
constexpr char descriptorChar(BasicType type) { return "ZBCSIFJDLV"[static_cast<int>(type)]; }

constexpr const char* javaName(BasicType type) {
  constexpr const char* kNames[] = {"boolean", "byte", "char",   "short",  "int",
                                    "float",   "long", "double", "object", "void"};
  return kNames[static_cast<int>(type)];
}

// Whether a value takes two slots.
constexpr bool isWide(BasicType type) { return type == BasicType::Long || type == BasicType::Double; }
constexpr bool isFloating(BasicType type) { return type == BasicType::Float || type == BasicType::Double; }

// How many local-variable or operand-stack slots a value takes.
constexpr int slotCount(BasicType type) { return type == BasicType::Void ? 0 : isWide(type) ? 2 : 1; }

// The type that a value has on the operand stack, where narrow integers are ints.
constexpr BasicType stackType(BasicType type) { return type < BasicType::Int ? BasicType::Int : type; }

// The bytes of a primitive value. A reference's width depends on the heap: see heap::sizeOf.
constexpr int primitiveSize(BasicType type) { return "\1\1\2\2\4\4\10\10\0\0"[static_cast<int>(type)]; }

// Rounds up to a multiple of `alignment`, which must be a power of two.
template <typename T>
constexpr T alignUp(T value, size_t alignment) {
  return static_cast<T>((value + alignment - 1) & ~(alignment - 1));
}

}  // namespace moka
