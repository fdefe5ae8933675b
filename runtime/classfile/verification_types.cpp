// Parses descriptors into Types, and implements the rules of assignability.
#include "runtime/classfile/verification_types.h"

#include <fmt/core.h>

#include <bit>

#include "runtime/bytecode/constant_pool.h"
#include "runtime/bytecode/descriptor.h"

namespace moka::verifier {
namespace {

constexpr Type kJavaLangObject = Type::of(Type::kObject, 0);

}  // namespace

TypeTable::TypeTable(const VerifierInput& input, ClassQuestions& questions)
    : pool_(input.pool), questions_(questions), buckets_(std::bit_ceil(pool_.size() / 4U + 16)), ranges_(pool_.size()) {
  names_.reserve(buckets_.size() / 2);
  parsed_.reserve(pool_.size());
  object("java/lang/Object");
  parsed_.push_back(object(input.name));
  ranges_[pool_.thisIndex] = {0, 1};
}

// The bucket that holds the name, or else the empty one where it belongs.
uint32_t& TypeTable::bucketOf(std::string_view name) {
  for (size_t probe = std::hash<std::string_view>()(name);; probe++) {
    uint32_t& bucket = buckets_[probe & (buckets_.size() - 1)];
    if (bucket == 0 || names_[bucket - 1] == name) return bucket;
  }
}

Type TypeTable::object(std::string_view name) {
  if (2 * names_.size() >= buckets_.size()) {
    buckets_.assign(2 * buckets_.size(), 0);
    for (size_t id = 0; id < names_.size(); id++) bucketOf(names_[id]) = id + 1;
  }
  uint32_t& bucket = bucketOf(name);
  if (bucket == 0) {
    names_.push_back(name);
    bucket = names_.size();
  }
  return Type::of(Type::kObject, bucket - 1);
}

// The type of a field descriptor. boolean, byte, char and short become int, except as the elements of an array.
Type TypeTable::ofField(std::string_view descriptor) {
  size_t dimensions = descriptor.find_first_not_of('[');
  char kind = descriptor[dimensions];
  if (dimensions == 0 && basicTypeOf(kind) < BasicType::Int) kind = 'I';
  Type type = kind == Type::kObject ? object(classNameOf(descriptor.substr(dimensions))) : Type::of(kind);
  type.dimensions = dimensions;
  return type;
}

Type TypeTable::ofClass(int index) {
  Range& range = ranges_[index];
  if (range.count == 0) {
    std::string_view name = pool_.text(index);
    range = {static_cast<uint32_t>(parsed_.size()), 1};
    parsed_.push_back(name[0] == '[' ? ofField(name) : object(name));
  }
  return parsed_[range.first];
}

std::span<const Type> TypeTable::ofDescriptor(std::string_view descriptor) {
  size_t first = parsed_.size();
  for (descriptor.remove_prefix(descriptor[0] == '(' ? 1 : 0); !descriptor.empty();) {
    if (descriptor[0] == ')') descriptor.remove_prefix(1);
    std::string_view field = firstFieldDescriptor(descriptor);
    parsed_.push_back(ofField(field));
    descriptor.remove_prefix(field.size());
  }
  return std::span(parsed_).subspan(first);
}

std::span<const Type> TypeTable::ofMember(int index) {
  int descriptor = pool_.second(pool_.second(index));
  Range& range = ranges_[descriptor];
  if (range.count == 0) {
    range.first = parsed_.size();
    range.count = ofDescriptor(pool_.utf8(descriptor)).size();
  }
  return {&parsed_[range.first], range.count};
}

// Assignability between two different reference types.
bool TypeTable::isWidening(Type from, Type to, bool isProtectedAccess) {
  if (!from.isInitialized() || !to.isInitialized() || to.kind == Type::kNull) return false;
  if (from.kind == Type::kNull) return true;
  if (to.kind != Type::kObject || from.dimensions < to.dimensions) return false;
  if (from.dimensions > to.dimensions) {
    return to.id == kJavaLangObject.id || nameOf(to) == "java/lang/Cloneable" || nameOf(to) == "java/io/Serializable";
  }
  if (from.kind != Type::kObject) return false;
  return to.id == kJavaLangObject.id || isSubclassOrInterface(from, to, isProtectedAccess);
}

// Assignability between two classes, which may have to be loaded. `to` is loaded first. If it is an interface, the
// answer is yes, and `from` is not loaded at all. Programs can observe which classes are loaded.
bool TypeTable::isSubclassOrInterface(Type from, Type to, bool isProtectedAccess) {
  if (wasUnanswered_ || (isProtectedAccess && from == kJavaLangObject)) return false;
  uint64_t pair = uint64_t{from.id} << 32 | to.id;
  uint64_t& recent = widenings_[(from.id * 31 + to.id) % widenings_.size()];
  if (recent == pair) return true;
  std::optional<bool> answer = questions_.isInterface(nameOf(to));
  if (answer == false) answer = questions_.isSubclass(nameOf(from), nameOf(to));
  wasUnanswered_ = !answer.has_value();
  if (answer == true) recent = pair;
  return answer == true;
}

std::string TypeTable::describe(Type type) const {
  if (type.isArray()) {
    std::string element = type.kind == Type::kObject ? descriptorOfClass(nameOf(type)) : std::string(1, type.kind);
    return fmt::format("'{}{}'", std::string(type.dimensions, '['), element);
  }
  switch (type.kind) {
    case Type::kObject: return fmt::format("'{}'", nameOf(type));
    case Type::kUninitialized: return fmt::format("uninitialized {}", type.id);
    case Type::kUninitializedThis: return "uninitializedThis";
    case Type::kTop: return "top";
    case Type::kNull: return "null";
    case Type::kLongSecondHalf: return "long_2nd";
    case Type::kDoubleSecondHalf: return "double_2nd";
    case 'I': return "integer";
    default: return javaName(basicTypeOf(static_cast<char>(type.kind)));
  }
}

}  // namespace moka::verifier
