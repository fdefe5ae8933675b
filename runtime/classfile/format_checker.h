// The base class of the parser. It checks the rules of the class-file format (JVMS 4.8) that go beyond the structure:
// those for names, descriptors, modifiers and attributes. A check that fails records the error and returns false.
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

  // Checks that the pool has an entry with this tag at the index.
  bool expect(int index, PoolTag tag) {
    return pool().tag(index) == tag || fail("Invalid constant pool index {}", index);
  }
  bool expectOrZero(int index, PoolTag tag) { return index == 0 || expect(index, tag); }

  // Whether the Utf8 entry at the index is a valid text of this kind. A valid one is remembered, and not checked again.
  bool isValid(int index, Text kind);
  // Checks the name and the descriptor of a field or a method, which are given as pool indices.
  bool checkMember(int name, int descriptor, bool isField);

  bool checkClassFlags(uint16_t flags);
  bool checkFieldFlags(uint16_t flags);
  bool checkMethodFlags(const Method& method);

  // Reads an attribute table, checks the attributes that the VM knows, and points `attributes` at the table. The
  // attributes of a Code attribute need `method`, to check their offsets against its code.
  bool readAttributes(ByteReader& in, Attributes& attributes, AttributePlace place, const Method* method = nullptr);

  ParseOptions options_;
  ParsedClass result_;
  std::optional<ClassFileError> error_;
  std::string_view name_;
  std::vector<uint8_t> validTexts_;  // By pool index, a bit for each kind of Text that the entry is known to be.

 private:
  bool checkAttribute(int rule, Bytes content, const Method* method);
  bool checkInnerClasses(ByteReader& in);
  bool checkLineNumbers(ByteReader& in, const Method& method);
  bool checkLocalVariables(ByteReader& in, const Method& method, bool hasDescriptors);
  bool checkRecord(ByteReader& in);
};

}  // namespace moka
