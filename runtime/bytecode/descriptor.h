// Field and method descriptors (JVMS 4.3) and names (JVMS 4.2). Only the isValid functions accept malformed text.
#pragma once

#include <string>
#include <string_view>

#include "runtime/base/basic_type.h"

namespace moka {

inline constexpr int kMaxArrayDimensions = 255;

// The field descriptor with which `text` begins.
constexpr std::string_view firstFieldDescriptor(std::string_view text) {
  size_t element = 0;
  while (text[element] == '[') element++;
  return text.substr(0, (text[element] == 'L' ? text.find(';', element) : element) + 1);
}

// A view of a method descriptor. Iterating over it gives the descriptors of the parameters: for "(I[JLp/C;)V" these are
// "I", "[J" and "Lp/C;".
class MethodDescriptor {
 public:
  struct End {};
  class Iterator {
   public:
    constexpr explicit Iterator(std::string_view text) : rest_(text), current_(firstFieldDescriptor(text)) {}
    constexpr std::string_view operator*() const { return current_; }
    constexpr Iterator& operator++() { return *this = Iterator(rest_.substr(current_.size())); }
    constexpr bool operator==(End) const { return rest_[0] == ')'; }

   private:
    friend class MethodDescriptor;
    std::string_view rest_;
    std::string_view current_;
  };

  constexpr explicit MethodDescriptor(std::string_view text) : text_(text) {}

  constexpr Iterator begin() const { return Iterator(text_.substr(1)); }
  constexpr End end() const { return {}; }

  // The number of parameters, and the slots that they take. Neither counts a receiver.
  int parameterCount() const;
  int parameterSlots() const;

  // A field descriptor, or "V".
  std::string_view returnDescriptor() const;
  BasicType returnType() const { return basicTypeOf(returnDescriptor()[0]); }

 private:
  std::string_view text_;
};

// The name that a class constant would use: "Lp/C;" gives "p/C", and an array's descriptor is its name.
constexpr std::string_view classNameOf(std::string_view descriptor) {
  return descriptor[0] == 'L' ? descriptor.substr(1, descriptor.size() - 2) : descriptor;
}
// The reverse: "p/C" gives "Lp/C;".
std::string descriptorOfClass(std::string_view className);

// Checks the encoding of JVMS 4.4.7. An overlong form uses more bytes for a character than it needs, which only class
// files before version 48 may do.
bool isValidModifiedUtf8(std::string_view text, bool allowsOverlong);
bool isValidFieldDescriptor(std::string_view text);
// Does not check the limit of 255 argument slots. That is left to the caller, which knows whether there is a receiver.
bool isValidMethodDescriptor(std::string_view text);
bool isValidFieldName(std::string_view name);
// Accepts <init> and <clinit>.
bool isValidMethodName(std::string_view name);
// Accepts a name in internal form, such as "p/C", and an array's descriptor.
bool isValidClassName(std::string_view name);

// "p/C" gives "p.C" and "[Lp/C;" gives "[Lp.C;", as Class.getName does.
std::string dottedName(std::string_view className);
// "[[Lp/C;" gives "p.C[][]", and "I" gives "int".
std::string externalTypeName(std::string_view descriptor);
// "(ILp/C;)V" gives "int, p.C".
std::string externalParameters(std::string_view methodDescriptor);
// "void p.C.run(int, p.C)". An empty className leaves out the qualifier.
std::string externalMethodName(std::string_view className, std::string_view name, std::string_view descriptor);

}  // namespace moka
