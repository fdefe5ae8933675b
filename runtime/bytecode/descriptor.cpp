// Checks names and descriptors, and turns them into the forms that messages show.
#include "runtime/bytecode/descriptor.h"

#include <algorithm>
#include <bit>

namespace moka {
namespace {

// Whether the text is one or more unqualified names (JVMS 4.2.2), separated by slashes.
bool isValidBinaryName(std::string_view name) {
  char previous = '/';
  for (char c : name) {
    if (c == '.' || c == ';' || c == '[' || (c == '/' && previous == '/')) return false;
    previous = c;
  }
  return previous != '/';
}

// Removes one field descriptor from the front of text, if it begins with a valid one.
bool consumeFieldDescriptor(std::string_view& text) {
  size_t element = text.find_first_not_of('[');
  if (element > kMaxArrayDimensions) return false;
  size_t last = element;
  if (text[element] == 'L') {
    last = text.find(';', element);
    if (last == std::string_view::npos || !isValidBinaryName(text.substr(element + 1, last - element - 1)))
      return false;
  } else if (basicTypeOf(text[element]) >= BasicType::Reference) {
    return false;
  }
  text.remove_prefix(last + 1);
  return true;
}

}  // namespace

int MethodDescriptor::parameterCount() const {
  int count = 0;
  for (Iterator parameter = begin(); parameter != end(); ++parameter) count++;
  return count;
}

int MethodDescriptor::parameterSlots() const {
  int slots = 0;
  for (std::string_view parameter : *this) slots += slotCount(basicTypeOf(parameter[0]));
  return slots;
}

std::string_view MethodDescriptor::returnDescriptor() const {
  Iterator parameter = begin();  // A class name may contain a parenthesis, so searching for one is not enough.
  while (parameter != end()) ++parameter;
  return parameter.rest_.substr(1);
}

std::string descriptorOfClass(std::string_view className) {
  return className.starts_with('[') ? std::string(className) : 'L' + std::string(className) + ';';
}

bool isValidModifiedUtf8(std::string_view text, bool allowsOverlong) {
  if (std::ranges::all_of(text, [](char c) { return static_cast<int8_t>(c) > 0; })) return true;
  for (size_t at = 0; at < text.size();) {
    auto first = static_cast<uint8_t>(text[at++]);
    int length = std::countl_one(first);
    if (first == 0 || length == 1 || length > 3) return false;
    uint32_t code = first & (0x7F >> length);
    for (int i = 1; i < length; i++, at++) {
      if (at == text.size() || (text[at] & 0xC0) != 0x80) return false;
      code = code << 6 | (text[at] & 0x3F);
    }
    if (!allowsOverlong && (length == 3 ? code < 0x800 : length == 2 && code != 0 && code < 0x80)) return false;
  }
  return true;
}

bool isValidFieldDescriptor(std::string_view text) { return consumeFieldDescriptor(text) && text.empty(); }

bool isValidMethodDescriptor(std::string_view text) {
  if (!text.starts_with('(')) return false;
  text.remove_prefix(1);
  while (!text.starts_with(')')) {
    if (!consumeFieldDescriptor(text)) return false;
  }
  return text == ")V" || isValidFieldDescriptor(text.substr(1));
}

bool isValidFieldName(std::string_view name) {
  return !name.empty() &&
         std::ranges::none_of(name, [](char c) { return c == '.' || c == ';' || c == '[' || c == '/'; });
}

bool isValidMethodName(std::string_view name) {
  if (name.starts_with('<')) return name == "<init>" || name == "<clinit>";
  return isValidFieldName(name) && std::ranges::none_of(name, [](char c) { return c == '<' || c == '>'; });
}

bool isValidClassName(std::string_view name) {
  return name.starts_with('[') ? isValidFieldDescriptor(name) : isValidBinaryName(name);
}

std::string dottedName(std::string_view className) {
  std::string name(className);
  std::ranges::replace(name, '/', '.');
  return name;
}

std::string externalTypeName(std::string_view descriptor) {
  size_t dimensions = descriptor.find_first_not_of('[');
  std::string_view element = descriptor.substr(dimensions);
  std::string name = element[0] == 'L' ? dottedName(classNameOf(element)) : javaName(basicTypeOf(element[0]));
  for (size_t i = 0; i < dimensions; i++) name += "[]";
  return name;
}

std::string externalParameters(std::string_view methodDescriptor) {
  std::string list;
  for (std::string_view parameter : MethodDescriptor(methodDescriptor)) {
    if (!list.empty()) list += ", ";
    list += externalTypeName(parameter);
  }
  return list;
}

std::string externalMethodName(std::string_view className, std::string_view name, std::string_view descriptor) {
  std::string text = externalTypeName(MethodDescriptor(descriptor).returnDescriptor()) + ' ';
  if (!className.empty()) text += dottedName(className) + '.';
  return text.append(name) + '(' + externalParameters(descriptor) + ')';
}

}  // namespace moka
