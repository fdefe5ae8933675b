#include "runtime/object/class.h"

#include <algorithm>

#include "runtime/classfile/attribute_rules.h"
#include "runtime/classfile/constant_pool.h"
#include "runtime/classfile/descriptor.h"
#include "runtime/object/method.h"

namespace moka {
namespace {

// The parser has not checked an attribute that is newer than its class file.
bool isKnownIn(const ConstantPool& pool, std::string_view name) {
  int rule = attributeRuleOf(name);
  return rule < 0 || pool.majorVersion >= kAttributeRules[rule].firstVersion;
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

Field* Class::findField(std::string_view fieldName, std::string_view descriptor) const {
  for (Field& field : fields) {
    if (field.name == fieldName && (descriptor.empty() || (field.descriptor == descriptor && !field.isInjected))) {
      return &field;
    }
  }
  return nullptr;
}

Method* Class::findMethod(std::string_view methodName, std::string_view descriptor) const {
  return findMethod({methodName, descriptor, signatureHashOf(methodName, descriptor)});
}

Method* Class::findMethod(const Signature& signature) const {
  if (methodIndex.empty()) return nullptr;
  for (uint32_t probe = signature.hash;; probe++) {
    uint16_t entry = methodIndex[probe & (methodIndex.size() - 1)];
    if (entry == 0) return nullptr;
    Method& method = methods[entry - 1];
    if (method.signatureHash == signature.hash && method.name == signature.name &&
        method.descriptor == signature.descriptor) {
      return &method;
    }
  }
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
