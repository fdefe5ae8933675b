// Strings from C, which always gets a copy of their characters.
#include <algorithm>

#include "runtime/library/jni/jni_support.h"

namespace moka::jni {
namespace {

Result<Handle> newFromChars(Thread& self, const jchar* chars, jsize length) {
  return newString(self, std::u16string_view(reinterpret_cast<const char16_t*>(chars), length));
}

Result<Handle> newFromUtf(Thread& self, const char* text) { return text != nullptr ? newString(self, text) : Handle(); }

jsize getLength(Thread& /*self*/, Handle string) { return stringLength(string.get()); }
jsize getUtfLength(Thread& /*self*/, Handle string) { return static_cast<jsize>(toUtf8(string.get()).size()); }

template <typename Char, typename Text>
const Char* terminatedCopy(const Text& text, jboolean* isCopy) {
  if (isCopy != nullptr) *isCopy = JNI_TRUE;
  auto* copy = new Char[text.size() + 1];
  *std::copy(text.begin(), text.end(), copy) = 0;
  return copy;
}

const jchar* getChars(Thread& /*self*/, Handle string, jboolean* isCopy) {
  return terminatedCopy<jchar>(toUtf16(string.get()), isCopy);
}

const char* getUtfChars(Thread& /*self*/, Handle string, jboolean* isCopy) {
  return string ? terminatedCopy<char>(toUtf8(string.get()), isCopy) : nullptr;
}

template <typename Char>
void releaseCopy(JNIEnv* /*env*/, jstring /*string*/, const Char* copy) {
  delete[] copy;
}

Result<std::u16string> regionOf(Thread& self, Handle string, jsize start, jsize count) {
  if (start < 0 || count < 0 || start > stringLength(string.get()) - count) {
    return raise(self, Error::StringIndexOutOfBounds);
  }
  Object* value = heap::load(string.get(), offsets.String_value);
  bool isLatin1 = string->at<int8_t>(offsets.String_coder) == 0;
  if (!isLatin1) return std::u16string(value->elements<char16_t>() + start, count);
  return std::u16string(value->elements<uint8_t>() + start, value->elements<uint8_t>() + start + count);
}

Result<void> getRegion(Thread& self, Handle string, jsize start, jsize count, jchar* buffer) {
  std::u16string region = MOKA_TRY(regionOf(self, string, start, count));
  std::copy(region.begin(), region.end(), buffer);
  return {};
}

// The JDK relies on the terminating zero, which the specification does not promise.
Result<void> getUtfRegion(Thread& self, Handle string, jsize start, jsize count, char* buffer) {
  std::string region = encodeUtf8(MOKA_TRY(regionOf(self, string, start, count)));
  if (buffer != nullptr) *std::copy(region.begin(), region.end(), buffer) = 0;
  return {};
}

}  // namespace

void addStringFunctions(JNINativeInterface_& table) {
  fill<newFromChars>(table.NewString);
  fill<newFromUtf>(table.NewStringUTF);
  fill<getLength>(table.GetStringLength);
  fill<getUtfLength>(table.GetStringUTFLength);
  fill<getChars>(table.GetStringChars);
  fill<getChars>(table.GetStringCritical);
  fill<getUtfChars>(table.GetStringUTFChars);
  table.ReleaseStringChars = releaseCopy;
  table.ReleaseStringCritical = releaseCopy;
  table.ReleaseStringUTFChars = releaseCopy;
  fill<getRegion>(table.GetStringRegion);
  fill<getUtfRegion>(table.GetStringUTFRegion);
}

}  // namespace moka::jni
