// Verification by type checking (JVMS 4.10.1), for class files of version 50 and later. It needs no running VM.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "runtime/base/result.h"
#include "runtime/object/method.h"

namespace moka {

// What the verifier must know about other classes, by the names that the verified class uses. An empty answer means
// that a class could not be loaded, and ends the verification.
class ClassQuestions {
 public:
  virtual std::optional<bool> isInterface(std::string_view name) = 0;
  virtual std::optional<bool> isSubclass(std::string_view name, std::string_view superName) = 0;
  // Whether `className` is a superclass of the verified class, from which the field or method resolves to a protected
  // one of another package.
  virtual bool isInheritedProtected(std::string_view className, std::string_view name, std::string_view descriptor) = 0;

 protected:
  ~ClassQuestions() = default;
};

// A class that the parser has accepted.
struct VerifierInput {
  std::string_view name;  // The type of this_class. For a hidden class, one that no text in the pool spells.
  std::string_view superName;
  std::vector<std::string_view> interfaceNames;
  const ConstantPool& pool;
  std::span<const Field> fields;
  std::span<const Method> methods;
};

// Why a class was not accepted.
struct Rejection {
  enum class Kind : uint8_t {
    VerifyError,
    FormatError,  // A StackMapTable or an exception table is malformed.
    Unanswered,   // A class could not be loaded. There is no message, since ClassQuestions knows the cause.
  };

  Kind kind = Kind::VerifyError;
  std::string message;
};

using Verdict = Result<void, Rejection>;

// Verifies every method that has code, and stops at the first failure.
Verdict verifyClass(const VerifierInput& input, ClassQuestions& questions);

}  // namespace moka
