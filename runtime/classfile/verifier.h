// Verification by type checking (JVMS 4.10.1), for class files of version 50 and later. It needs no running VM.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "runtime/base/result.h"
#include "runtime/object/method.h"

namespace moka {

// The questions that the verifier asks about other classes, which it names as the verified class does. An answer of
// nullopt means that a class could not be loaded, and the class is then rejected as Unanswered.
class ClassQuestions {
 public:
  virtual std::optional<bool> isInterface(std::string_view name) = 0;
  virtual std::optional<bool> isSubclass(std::string_view name, std::string_view superName) = 0;
  // Whether the protected check of JVMS 4.10.1.8 applies to a field or method. It does if `className` is a superclass
  // of the verified class, and the member that is found from there is protected and declared in another package.
  virtual bool isInheritedProtected(std::string_view className, std::string_view name, std::string_view descriptor) = 0;

 protected:
  ~ClassQuestions() = default;
};

// A class that the parser has accepted.
struct VerifierInput {
  std::string_view name;  // The class's own name. For a hidden class, it must differ from every name in the pool.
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
