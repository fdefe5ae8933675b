// The VM's own output, and the hooks that a program which embeds the VM may pass to JNI_CreateJavaVM.
#pragma once

#include <cstdarg>
#include <cstdio>
#include <string_view>

namespace moka::host {

inline int (*vfprintfHook)(FILE* stream, const char* format, va_list arguments) = nullptr;
inline void (*exitHook)(int status) = nullptr;
inline void (*abortHook)() = nullptr;

// A message of the VM's own, for stdout or stderr. Goes to the hook, or else to printPastHook().
void print(FILE* stream, std::string_view text);
// Writes to stdout or stderr at once. The first text that stdout does not take gives a warning.
void printPastHook(FILE* stream, std::string_view text);
// "Moka warning: " and the message, on stderr, unless -XX:-PrintWarnings.
void warn(std::string_view message);

// Writes all of the text past the stream's buffer, with no other text in between. Returns 0, or the error number.
int write(FILE* stream, std::string_view text);
const char* describeWriteError(int error);

// From now on, a write gives up on a reader that has taken nothing for a second. A thread that waits in a write may
// hold up a safepoint, and so the exit that a signal has asked for. A signal handler may call this.
void stopWaitingForReaders();

}  // namespace moka::host
