// Reads a class file (JVMS 4) in place, and checks its format. It loads no class.
#pragma once

#include <string>
#include <vector>

#include "runtime/base/result.h"
#include "runtime/object/method.h"

namespace moka {

inline constexpr int kMinClassFileVersion = 45;
inline constexpr int kMaxClassFileVersion = 61;

// Its members have no holder yet.
struct ParsedClass {
  uint16_t minorVersion = 0;
  uint16_t majorVersion = 0;
  uint16_t flags = 0;
  uint16_t superIndex = 0;
  std::vector<uint16_t> interfaceIndices;
  ConstantPool* pool = nullptr;
  std::span<Field> fields;
  std::span<Method> methods;
  std::span<uint16_t> methodIndex;
  Attributes attributes;
};

// Why a class file was refused. The kind decides which Java error is thrown.
struct ClassFileError {
  enum class Kind : uint8_t { Format, Version, IsModule };

  Kind kind = Kind::Format;
  std::string message;
};

struct ParseOptions {
  std::string_view name = "<Unknown>";  // For messages, until the file has given its own.
  bool isBoot = false;                  // Gets the injected fields.
  bool isTrusted = false;               // Only its structure is checked.
  bool isVerified = true;               // Otherwise the checks stop at what the VM relies on.
  bool isPrivileged = false;
  bool allowsPreview = false;
};

// The bytes lie in the arena, and the result points into them.
Result<ParsedClass, ClassFileError> parseClassFile(Bytes bytes, Arena& arena, ParseOptions options);

}  // namespace moka
