#include "runtime/object/class.h"

#include <algorithm>
#include <numeric>

#include "runtime/bytecode/attribute_rules.h"
#include "runtime/bytecode/constant_pool.h"
#include "runtime/bytecode/descriptor.h"
#include "runtime/object/method.h"

namespace moka {
namespace {

constexpr size_t kMostFieldsWithoutIndex = 64;

// Whether the class file's version knows this attribute. If not, the parser has not checked its content, so it must be
// ignored.
bool isKnownIn(const ConstantPool& pool, std::string_view name) {
  constexpr int kNewestRule = std::ranges::max(kAttributeRules, {}, &AttributeRule::firstVersion).firstVersion;
  if (pool.majorVersion >= kNewestRule) return true;
  int rule = attributeRuleOf(name);
  return rule < 0 || pool.majorVersion >= kAttributeRules[rule].firstVersion;
}

Method* findInIndex(std::span<Method> methods, std::span<uint16_t> index, const Signature& signature) {
  if (index.empty()) return nullptr;
  for (uint32_t probe = signature.hash;; probe++) {
    uint16_t entry = index[probe & (index.size() - 1)];
    if (entry == 0) return nullptr;
    Method& method = methods[entry - 1];
    if (method.signatureHash == signature.hash && method.name == signature.name &&
        method.descriptor == signature.descriptor) {
      return &method;
    }
  }
}

}  // namespace

Bytes Attributes::find(const ConstantPool& pool, std::string_view name) const {
  const uint8_t* at = table;
  if (at == nullptr) return {};
  int count = readU2(at);
  for (at += 2; count > 0; count--) {
    uint32_t length = readU4(at + 2);
    if (pool.utf8(readU2(at)) == name) return isKnownIn(pool, name) ? Bytes(at + 6, length) : Bytes();
    at += 6 + length;
  }
  return {};
}

std::vector<Bytes> Attributes::findAll(const ConstantPool& pool, std::string_view name) const {
  std::vector<Bytes> found;
  const uint8_t* at = table;
  if (at == nullptr) return found;
  int count = readU2(at);
  for (at += 2; count > 0; count--, at += 6 + readU4(at + 2)) {
    if (pool.utf8(readU2(at)) == name) found.emplace_back(at + 6, readU4(at + 2));
  }
  return found;
}

void Class::indexFields(Arena& arena) {
  if (fields.size() <= kMostFieldsWithoutIndex) return;
  fieldsByName = arena.array<uint16_t>(fields.size());
  std::iota(fieldsByName.begin(), fieldsByName.end(), 0);
  std::ranges::stable_sort(fieldsByName, {}, [&](uint16_t index) { return fields[index].name; });
}

Field* Class::findField(std::string_view fieldName, std::string_view descriptor) const {
  auto hasType = [&](Field& field) {
    return descriptor.empty() || (field.descriptor == descriptor && !field.isInjected);
  };
  if (fieldsByName.empty()) {
    auto found = std::ranges::find_if(fields, [&](Field& field) { return field.name == fieldName && hasType(field); });
    return found != fields.end() ? &*found : nullptr;
  }
  auto nameOf = [&](uint16_t index) { return fields[index].name; };
  auto index = std::ranges::lower_bound(fieldsByName, fieldName, {}, nameOf);
  for (; index != fieldsByName.end() && nameOf(*index) == fieldName; ++index) {
    if (hasType(fields[*index])) return &fields[*index];
  }
  return nullptr;
}

Method* Class::findMethod(std::string_view methodName, std::string_view descriptor) const {
  return findMethod({methodName, descriptor, signatureHashOf(methodName, descriptor)});
}

Method* Class::findMethod(const Signature& signature) const {
  if (current == original) return findInIndex(methods, methodIndex, signature);
  Method* body = current->findBody(signature);
  return body != nullptr ? &body->identity() : nullptr;
}

Method* ClassVersion::findBody(const Signature& signature) const {
  return findInIndex(methods, methodIndex, signature);
}

Bytes Class::attribute(std::string_view attributeName) const {
  return pool != nullptr ? attributes.find(*pool, attributeName) : Bytes();
}

std::string Class::externalName() const {
  std::string text = dottedName(name);
  const Class* innermost = this;
  while (innermost->isArray()) innermost = innermost->element;
  if (innermost->isHidden) text[text.rfind('+')] = '/';
  return text;
}

std::string Class::descriptor() const {
  return isPrimitive() ? std::string(1, descriptorChar(elementType)) : descriptorOfClass(name);
}

}  // namespace moka
