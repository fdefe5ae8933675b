// Reads a class file (JVMS 4) in place, and checks its format. It loads no class.
#pragma once

#include <string>
#include <vector>

#include "runtime/base/result.h"
#include "runtime/object/method.h"

namespace moka {

inline constexpr int kMinClassFileVersion = 45;

// What the parser found in a class file. There is no Class yet, so the fields and methods have no holder.
struct ParsedClass {
  uint16_t minorVersion = 0;
  uint16_t majorVersion = 0;
  uint16_t flags = 0;
  uint16_t superIndex = 0;
  std::vector<uint16_t> interfaceIndices;
  ConstantPool* pool = nullptr;
  std::span<Field> fields;
  std::span<Method> methods;
  // A hash table of the methods by signature. An entry is an index into `methods` plus one, or zero if it is empty.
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
  std::string_view name = "<Unknown>";  // The class's name in messages, until the file has given its own.
  bool isBoot = false;                  // The boot loader's class, to which the VM may add fields of its own.
  bool isTrusted = false;               // From the JDK's own image, so only its structure is checked.
  bool isVerified = true;               // If false, only what the VM itself relies on is checked.
  // Whether to obey the JDK's internal annotations, such as @Stable and @ForceInline.
  bool isPrivileged = false;
  bool allowsPreview = false;
};

// Parses a class file. The result points into `bytes`, which must therefore lie in low memory and last as long as the
// arena. The tables of constants, fields and methods are allocated in the arena.
Result<ParsedClass, ClassFileError> parseClassFile(Bytes bytes, Arena& arena, ParseOptions options);

}  // namespace moka
