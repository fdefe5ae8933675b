// Makes, interns and reads java.lang.String objects. The VM's own text is in modified UTF-8.
#pragma once

#include <string>
#include <string_view>

#include "runtime/base/result.h"
#include "runtime/object/handle.h"

namespace moka {

class Thread;

// These take modified UTF-8, and also accept standard UTF-8.
std::u16string decodeUtf8(std::string_view text);
Result<Handle> newString(Thread& self, std::string_view text);
Result<Handle> internString(Thread& self, std::string_view text);

Result<Handle> newString(Thread& self, std::u16string_view chars);
Handle internString(Thread& self, Handle string);
bool isInterned(Object* string);

int32_t stringLength(Object* string);
std::u16string toUtf16(Object* string);
// These give modified UTF-8.
std::string encodeUtf8(std::u16string_view chars);
inline std::string toUtf8(Object* string) { return encodeUtf8(toUtf16(string)); }

}  // namespace moka
