// The verifier's types (JVMS 4.10.1.2), and the table of one class's names that they refer to.
#pragma once

#include <array>

#include "runtime/classfile/verifier.h"

namespace moka::verifier {

// The type of one local or stack slot. A long or double takes two slots, of which the second has a kind of its own.
struct Type {
  // The other kinds are descriptor characters. Z, B, C and S occur only as the elements of an array.
  static constexpr char kTop = 'T', kNull = 'N', kObject = 'L', kUninitialized = 'U', kUninitializedThis = 'u',
                        kLongSecondHalf = 'j', kDoubleSecondHalf = 'd';

  uint16_t kind = kTop;  // For an array, this is the kind of its innermost element.
  uint16_t dimensions = 0;
  uint32_t id = 0;  // An object's name in the TypeTable, or the bci of the `new` that made an uninitialised one.

  static constexpr Type of(char kind, uint32_t id = 0) { return {static_cast<uint16_t>(kind), 0, id}; }

  // Whether the type has this kind, and is no array.
  bool is(char scalarKind) const { return kind == scalarKind && dimensions == 0; }
  bool isArray() const { return dimensions != 0; }
  bool isWide() const { return is('J') || is('D'); }
  bool isSecondHalf() const { return kind == kLongSecondHalf || kind == kDoubleSecondHalf; }
  // Whether it is a reference that may be used freely: null, an array, or an object whose constructor has run.
  bool isInitialized() const { return isArray() || kind == kObject || kind == kNull; }
  bool isReference() const { return isInitialized() || kind == kUninitialized || kind == kUninitializedThis; }
  Type secondHalf() const { return of(kind == 'J' ? kLongSecondHalf : kDoubleSecondHalf); }
  Type element() const { return {kind, static_cast<uint16_t>(dimensions - 1), id}; }
  Type array() const { return {kind, static_cast<uint16_t>(dimensions + 1), id}; }
  bool operator==(const Type&) const = default;
};

// Makes the Types of one class's verification, and decides which is assignable to which. It gives each class name a
// number, so that types compare as integers.
class TypeTable {
 public:
  TypeTable(const VerifierInput& input, ClassQuestions& questions);

  // The type of an instance of the named class.
  Type object(std::string_view name);
  // The type that a Class entry of the pool names, which may be an array.
  Type ofClass(int index);

  // The types in a descriptor, given directly or by the pool index of a member. A field has one. A method has those of
  // its parameters and then its result, which may be 'V'. A long or double is one item. The span is valid only until
  // the next call that parses a type.
  std::span<const Type> ofMember(int index);
  std::span<const Type> ofDescriptor(std::string_view descriptor);

  // Whether a value of type `from` may be used where `to` is wanted. As the JVMS says, any object is assignable to an
  // interface. The exception is Object itself, when the check guards access to a protected member.
  bool isAssignable(Type from, Type to, bool isProtectedAccess = false) {
    return from == to || to.kind == Type::kTop || isWidening(from, to, isProtectedAccess);
  }
  // Whether a check has failed because a class could not be loaded.
  bool wasUnanswered() const { return wasUnanswered_; }

  std::string_view nameOf(Type type) const { return names_[type.id]; }
  std::string describe(Type type) const;

 private:
  // The part of parsed_ that caches the types of a Class entry or of a descriptor.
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
  std::vector<uint32_t> buckets_;  // A hash table of names_, with linear probing. An entry is an id + 1.
  std::vector<Type> parsed_;
  std::vector<Range> ranges_;              // By pool index.
  std::array<uint64_t, 128> widenings_{};  // Pairs of ids that were recently found assignable.
  bool wasUnanswered_ = false;
};

}  // namespace moka::verifier
