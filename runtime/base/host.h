// The hooks that a program which embeds the VM may pass to JNI_CreateJavaVM.
#pragma once

#include <cstdarg>
#include <cstdio>
#include <string_view>

namespace moka::host {

inline int (*vfprintfHook)(FILE* stream, const char* format, va_list arguments) = nullptr;
inline void (*exitHook)(int status) = nullptr;
inline void (*abortHook)() = nullptr;

// A message of the VM's own. Goes to the hook, or else to the stream at once.
void print(FILE* stream, std::string_view text);

}  // namespace moka::host
