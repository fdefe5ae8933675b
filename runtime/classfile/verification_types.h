// The verifier's types (JVMS 4.10.1.2), and the table of one class's names that they refer to.
#pragma once

#include <array>

#include "runtime/classfile/verifier.h"

namespace moka::verifier {

// What one slot holds. A long or double takes two.
struct Type {
  // The other kinds are descriptor characters. Z, B, C and S occur only as the elements of an array.
  static constexpr char kTop = 'T', kNull = 'N', kObject = 'L', kUninitialized = 'U', kUninitializedThis = 'u',
                        kLongSecondHalf = 'j', kDoubleSecondHalf = 'd';

  uint16_t kind = kTop;  // Of an array, that of its innermost element.
  uint16_t dimensions = 0;
  uint32_t id = 0;  // An object's name in the TypeTable, or the bci of the `new` that made an uninitialised one.

  static constexpr Type of(char kind, uint32_t id = 0) { return {static_cast<uint16_t>(kind), 0, id}; }

  bool is(char scalarKind) const { return kind == scalarKind && dimensions == 0; }
  bool isArray() const { return dimensions != 0; }
  bool isWide() const { return is('J') || is('D'); }
  bool isSecondHalf() const { return kind == kLongSecondHalf || kind == kDoubleSecondHalf; }
  bool isInitialized() const { return isArray() || kind == kObject || kind == kNull; }
  bool isReference() const { return isInitialized() || kind == kUninitialized || kind == kUninitializedThis; }
  Type secondHalf() const { return of(kind == 'J' ? kLongSecondHalf : kDoubleSecondHalf); }
  Type element() const { return {kind, static_cast<uint16_t>(dimensions - 1), id}; }
  Type array() const { return {kind, static_cast<uint16_t>(dimensions + 1), id}; }
  bool operator==(const Type&) const = default;
};

class TypeTable {
 public:
  TypeTable(const VerifierInput& input, ClassQuestions& questions);

  Type object(std::string_view name);
  Type ofClass(int index);

  // The types of a member's descriptor: a field's one, or a method's parameters and then its result, which may be 'V'.
  // A long or double is one item. Valid until the next call.
  std::span<const Type> ofMember(int index);
  std::span<const Type> ofDescriptor(std::string_view descriptor);

  // Any object may stand for an interface, but not Object where a protected member is reached through the interface.
  bool isAssignable(Type from, Type to, bool isProtectedAccess = false) {
    return from == to || to.kind == Type::kTop || isWidening(from, to, isProtectedAccess);
  }
  bool wasUnanswered() const { return wasUnanswered_; }

  std::string_view nameOf(Type type) const { return names_[type.id]; }
  std::string describe(Type type) const;

 private:
  // What a Class entry or a descriptor's Utf8 entry stands for, in parsed_.
  struct Range {
    uint32_t first = 0;
    uint32_t count = 0;
  };

  Type ofField(std::string_view descriptor);
  uint32_t& bucketOf(std::string_view name);
  bool isWidening(Type from, Type to, bool isProtectedAccess);
  bool isSubclassOrInterface(Type from, Type to, bool isProtectedAccess);

  const ConstantPool& pool_;
  ClassQuestions& questions_;
  std::vector<std::string_view> names_;
  std::vector<uint32_t> buckets_;  // Open hashing. An entry is an id + 1.
  std::vector<Type> parsed_;
  std::vector<Range> ranges_;              // By pool index.
  std::array<uint64_t, 128> widenings_{};  // Pairs of ids that were recently found assignable.
  bool wasUnanswered_ = false;
};

}  // namespace moka::verifier
