// java.lang.String and the VM's own text, which is modified UTF-8.
#pragma once

#include <string>
#include <string_view>

#include "runtime/base/result.h"
#include "runtime/object/handle.h"

namespace moka {

class Thread;

// These also accept standard UTF-8.
std::u16string decodeUtf8(std::string_view text);
Result<Handle> newString(Thread& self, std::string_view text);
Result<Handle> internString(Thread& self, std::string_view text);

Result<Handle> newString(Thread& self, std::u16string_view chars);
Handle internString(Thread& self, Handle string);

int32_t stringLength(Object* string);
std::u16string toUtf16(Object* string);
std::string encodeUtf8(std::u16string_view chars);
inline std::string toUtf8(Object* string) { return encodeUtf8(toUtf16(string)); }

}  // namespace moka
