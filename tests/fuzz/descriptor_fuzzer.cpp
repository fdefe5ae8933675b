// Descriptors and names: what the checks accept, the functions that trust their input must take apart.
#include <cstdint>
#include <string>

#include "runtime/base/check.h"
#include "runtime/bytecode/descriptor.h"

namespace moka {
namespace {

void checkField(std::string_view text) {
  MOKA_CHECK(isValidFieldDescriptor(text) && firstFieldDescriptor(text) == text);
  MOKA_CHECK(externalTypeName(text).ends_with("[]") == text.starts_with('['));
  if (basicTypeOf(text[0]) != BasicType::Reference) return;
  MOKA_CHECK(isValidClassName(classNameOf(text)) && descriptorOfClass(classNameOf(text)) == text);
}

void checkMethod(std::string_view text) {
  MethodDescriptor descriptor(text);
  std::string rebuilt = "(";
  int count = 0;
  int wideCount = 0;
  for (std::string_view parameter : descriptor) {
    checkField(parameter);
    rebuilt += parameter;
    count++;
    wideCount += parameter == "J" || parameter == "D";
  }
  MOKA_CHECK(rebuilt.append(")").append(descriptor.returnDescriptor()) == text);
  MOKA_CHECK(descriptor.parameterCount() == count && descriptor.parameterSlots() == count + wideCount);
  if (descriptor.returnType() != BasicType::Void) checkField(descriptor.returnDescriptor());
  MOKA_CHECK(externalMethodName("p/C", "m", text).ends_with(" p.C.m(" + externalParameters(text) + ")"));
}

void check(std::string_view text) {
  if (isValidFieldDescriptor(text)) checkField(text);
  if (isValidMethodDescriptor(text)) checkMethod(text);
  if (isValidClassName(text)) checkField(descriptorOfClass(text));
  MOKA_CHECK(!isValidMethodName(text) || isValidFieldName(text));
  MOKA_CHECK(!isValidFieldName(text) || isValidClassName(text));
  MOKA_CHECK(!isValidModifiedUtf8(text, false) || isValidModifiedUtf8(text, true));
  MOKA_CHECK(!isValidModifiedUtf8(text, true) || text.find('\0') == text.npos);
}

}  // namespace
}  // namespace moka

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  moka::check({reinterpret_cast<const char*>(data), size});
  return 0;
}
