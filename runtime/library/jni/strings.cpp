// The JNI functions for strings. C always gets a copy of the characters.
#include <algorithm>

#include "runtime/library/jni/jni_support.h"

namespace moka::jni {
namespace {

Result<Handle> newFromChars(Thread& self, const jchar* chars, jsize length) {
  if (length < 0) return raise(self, Error::NegativeArraySize, "{}", length);
  return newString(self, std::u16string_view(reinterpret_cast<const char16_t*>(chars), length));
}

Result<Handle> newFromUtf(Thread& self, const char* text) { return text != nullptr ? newString(self, text) : Handle(); }

jsize getLength(Thread& /*self*/, Handle string) { return stringLength(string.get()); }

// Calls `use` with a span of the string's characters, as Latin-1 bytes or as UTF-16. The span points into the heap, so
// `use` must not reach a safepoint.
template <typename Use>
auto withChars(Handle string, Use use) {
  NoSafepointScope charsStay;
  Object* value = heap::load(string.get(), offsets.String_value);
  size_t length = stringLength(string.get());
  bool isLatin1 = string->at<int8_t>(offsets.String_coder) == 0;
  return isLatin1 ? use(std::span(value->elements<uint8_t>(), length))
                  : use(std::span(value->elements<char16_t>(), length));
}

// Encodes the string as modified UTF-8, and passes it to `use` in pieces, so that a long string needs no large buffer.
template <typename Use>
void forEachUtfPiece(Handle string, Use use) {
  constexpr size_t kPieceLength = 4096;
  withChars(string, [&](auto chars) {
    for (size_t start = 0; start < chars.size(); start += kPieceLength) {
      auto piece = chars.subspan(start, std::min(kPieceLength, chars.size() - start));
      use(encodeUtf8(std::u16string(piece.begin(), piece.end())));
    }
  });
}

size_t utfLengthOf(Handle string) {
  return withChars(string, [](auto chars) {
    size_t bytes = 0;
    for (char16_t c : chars) bytes += c >= 0x800 ? 3 : c >= 0x80 || c == 0 ? 2 : 1;
    return bytes;
  });
}

jsize getUtfLength(Thread& /*self*/, Handle string) {
  return static_cast<jsize>(std::min<size_t>(utfLengthOf(string), INT32_MAX));
}

jlong getLongUtfLength(Thread& /*self*/, Handle string) { return static_cast<jlong>(utfLengthOf(string)); }

// Allocates room for `length` characters and a terminating zero.
template <typename Char>
Result<Char*> allocateCopy(Thread& self, size_t length, jboolean* isCopy) {
  auto* copy = new (std::nothrow) Char[length + 1];
  if (copy == nullptr) return raiseOutOfMemory(self, "no native memory for a copy of a string");
  if (isCopy != nullptr) *isCopy = JNI_TRUE;
  copy[length] = 0;
  return copy;
}

Result<const jchar*> getChars(Thread& self, Handle string, jboolean* isCopy) {
  jchar* copy = MOKA_TRY(allocateCopy<jchar>(self, stringLength(string.get()), isCopy));
  withChars(string, [&](auto chars) { std::ranges::copy(chars, copy); });
  return copy;
}

Result<const char*> getUtfChars(Thread& self, Handle string, jboolean* isCopy) {
  if (!string) return nullptr;
  char* copy = MOKA_TRY(allocateCopy<char>(self, utfLengthOf(string), isCopy));
  char* next = copy;
  forEachUtfPiece(string, [&](const std::string& piece) { next = std::ranges::copy(piece, next).out; });
  return copy;
}

template <typename Char>
void releaseCopy(JNIEnv* /*env*/, jstring /*string*/, const Char* copy) {
  delete[] copy;
}

Result<std::u16string> regionOf(Thread& self, Handle string, jsize start, jsize count) {
  if (start < 0 || count < 0 || start > stringLength(string.get()) - count) {
    return raise(self, Error::StringIndexOutOfBounds);
  }
  return withChars(string,
                   [&](auto chars) { return std::u16string(chars.begin() + start, chars.begin() + start + count); });
}

Result<void> getRegion(Thread& self, Handle string, jsize start, jsize count, jchar* buffer) {
  std::u16string region = MOKA_TRY(regionOf(self, string, start, count));
  std::copy(region.begin(), region.end(), buffer);
  return {};
}

// Also writes a terminating zero. The specification does not promise one, but the JDK relies on it.
Result<void> getUtfRegion(Thread& self, Handle string, jsize start, jsize count, char* buffer) {
  std::string region = encodeUtf8(MOKA_TRY(regionOf(self, string, start, count)));
  if (buffer != nullptr) *std::copy(region.begin(), region.end(), buffer) = 0;
  return {};
}

}  // namespace

void addStringFunctions(FunctionTable& table) {
  fill<newFromChars>(table.NewString);
  fill<newFromUtf>(table.NewStringUTF);
  fill<getLength>(table.GetStringLength);
  fill<getUtfLength>(table.GetStringUTFLength);
  fill<getLongUtfLength>(table.GetStringUTFLengthAsLong);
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
