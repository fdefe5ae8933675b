// The rules of a class file's format (JVMS 4.8) beyond its structure: texts, modifiers and attributes. Each check
// returns false once it has recorded an error.
#pragma once

#include <fmt/core.h>

#include <optional>

#include "runtime/bytecode/attribute_rules.h"
#include "runtime/bytecode/constant_pool.h"
#include "runtime/classfile/parser.h"

namespace moka {

class FormatChecker {
 protected:
  enum class Text : uint8_t { ClassName, FieldName, MethodName, FieldDescriptor, MethodDescriptor };

  explicit FormatChecker(ParseOptions options) : options_(options), name_(options.name) {}

  // Records an error, and returns false.
  bool setError(ClassFileError::Kind kind, std::string message);
  // Records an error in the format, and returns false.
  template <typename... Args>
  bool refuse(fmt::format_string<Args...> format, Args&&... args) {
    return setError(ClassFileError::Kind::Format, fmt::format(format, std::forward<Args>(args)...));
  }
  // The same, with "in class file" and the name at the end.
  template <typename... Args>
  bool fail(fmt::format_string<Args...> format, Args&&... args) {
    return refuse("{} in class file {}", fmt::format(format, std::forward<Args>(args)...), name_);
  }

  ConstantPool& pool() const { return *result_.pool; }
  int version() const { return result_.majorVersion; }
  bool isInterface() const { return (result_.flags & access::kInterface) != 0; }
  bool isTrusted() const { return options_.isTrusted; }

  bool expect(int index, PoolTag tag) {
    return pool().tag(index) == tag || fail("Invalid constant pool index {}", index);
  }
  bool expectOrZero(int index, PoolTag tag) { return index == 0 || expect(index, tag); }

  // These take the indices of Utf8 entries, and look at each text only once.
  bool isValid(int index, Text kind);
  bool checkMember(int name, int descriptor, bool isField);

  bool checkClassFlags(uint16_t flags);
  bool checkFieldFlags(uint16_t flags);
  bool checkMethodFlags(const Method& method);

  // Moves past an attribute table. `method` is for kInCode.
  bool readAttributes(ByteReader& in, Attributes& attributes, AttributePlace place, const Method* method = nullptr);

  ParseOptions options_;
  ParsedClass result_;
  std::optional<ClassFileError> error_;
  std::string_view name_;
  std::vector<uint8_t> validTexts_;  // By pool index, a bit for each kind of Text.

 private:
  bool checkAttribute(int rule, Bytes content, const Method* method);
  bool checkInnerClasses(ByteReader& in);
  bool checkLineNumbers(ByteReader& in, const Method& method);
  bool checkLocalVariables(ByteReader& in, const Method& method, bool hasDescriptors);
  bool checkRecord(ByteReader& in);
};

}  // namespace moka
