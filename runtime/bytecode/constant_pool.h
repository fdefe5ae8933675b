// A class's constant pool, read in place from its class file. The parser has checked all references between entries.
#pragma once

#include <span>
#include <string_view>

#include "runtime/base/byte_reader.h"
#include "runtime/base/low_memory.h"

namespace moka {

enum class PoolTag : uint8_t {
  Invalid = 0,
  Utf8 = 1,
  Integer = 3,
  Float = 4,
  Long = 5,
  Double = 6,
  Class = 7,
  String = 8,
  FieldRef = 9,
  MethodRef = 10,
  InterfaceMethodRef = 11,
  NameAndType = 12,
  MethodHandle = 15,
  MethodType = 16,
  Dynamic = 17,
  InvokeDynamic = 18,
};

// The kinds of method handle (JVMS 5.4.3.5).
enum class HandleKind : uint8_t {
  GetField = 1,
  GetStatic,
  PutField,
  PutStatic,
  InvokeVirtual,
  InvokeStatic,
  InvokeSpecial,
  NewInvokeSpecial,
  InvokeInterface,
};

class ConstantPool {
 public:
  int size() const { return static_cast<int>(entries.size()); }

  // The kind of an entry. Gives Invalid for an index out of range, and for the second slot of a long or double.
  PoolTag tag(int index) const {
    return index > 0 && index < size() && entries[index] != nullptr ? PoolTag{*entries[index]} : PoolTag::Invalid;
  }

  // The accessors below take the index of an entry, and trust that it has a suitable tag.
  std::string_view utf8(int index) const { return {reinterpret_cast<const char*>(data(index)) + 2, first(index)}; }
  uint32_t bits32(int index) const { return readU4(data(index)); }
  uint64_t bits64(int index) const { return uint64_t{bits32(index)} << 32 | readU4(data(index) + 4); }

  // The name of a Class, the text of a String, or the descriptor of a MethodType.
  std::string_view text(int index) const { return utf8(first(index)); }

  // The index of the Class entry in a FieldRef, MethodRef or InterfaceMethodRef.
  int classIndex(int index) const { return first(index); }
  // The name and descriptor in one of those three, or in a Dynamic or InvokeDynamic entry.
  std::string_view memberName(int index) const { return utf8(first(second(index))); }
  std::string_view memberDescriptor(int index) const { return utf8(second(second(index))); }

  // The kind of a MethodHandle entry, and the index of the field or method that it refers to.
  HandleKind handleKind(int index) const { return HandleKind{*data(index)}; }
  int handleMember(int index) const { return readU2(data(index) + 1); }

  // An entry's two 16-bit operands.
  uint16_t first(int index) const { return readU2(data(index)); }
  uint16_t second(int index) const { return readU2(data(index) + 2); }

  // What an entry resolved to, or null: a Class, Field or Method, or the root slot of a constant object.
  template <typename T>
  T* resolved(int index) const {
    return static_cast<T*>(results[index].get());
  }

  std::span<Low<const uint8_t>> entries;  // For each index, the address of the entry's tag in the class file.
  // An array with what each entry has resolved to. Read it through resolved().
  Low<Low<void>> results;
  Bytes bytes;  // All the entries, as they stand in the class file.
  uint16_t majorVersion = 0;
  uint16_t thisIndex = 0;

 private:
  const uint8_t* data(int index) const { return entries[index].get() + 1; }
};

}  // namespace moka
