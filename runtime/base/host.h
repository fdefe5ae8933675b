// The VM's own output, and the hooks that a program which embeds the VM may pass to JNI_CreateJavaVM.
#pragma once

#include <cstdarg>
#include <cstdio>
#include <string_view>

namespace moka::host {

// Each hook is null unless the embedding program has passed it.
inline int (*vfprintfHook)(FILE* stream, const char* format, va_list arguments) = nullptr;
inline void (*exitHook)(int status) = nullptr;
inline void (*abortHook)() = nullptr;

// Prints a message of the VM's own, meant for stdout or stderr. It goes to the vfprintf hook if there is one, and
// otherwise to printPastHook().
void print(FILE* stream, std::string_view text);
// Writes to stdout or stderr at once, even if there is a hook. The first failure to write to stdout gives a warning.
void printPastHook(FILE* stream, std::string_view text);
// Prints "Moka warning: " and the message on stderr, unless -XX:-PrintWarnings was given.
void warn(std::string_view message);

// Writes the whole text to the stream's file descriptor, bypassing its buffer. The stream is locked meanwhile, so no
// other thread's text comes in between. Returns 0, or an errno value.
int write(FILE* stream, std::string_view text);
// Words for an error that write() has returned.
const char* describeWriteError(int error);

// Makes every write, from now on, give up if its reader takes nothing for a second. This is for when a signal has asked
// the VM to exit: a thread that is blocked in a write may hold up a safepoint, and with it the exit. A signal handler
// may call this.
void stopWaitingForReaders();

}  // namespace moka::host
