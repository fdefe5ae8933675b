// Writes the VM's output. A write never blocks in the kernel: it waits in poll(), so that the wait can be given up.
#include "runtime/base/host.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <stdio_ext.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <climits>
#include <cstring>

#include "runtime/base/flags.h"
#include "runtime/base/standard_utf8.h"

namespace moka::host {
namespace {

// Set by stopWaitingForReaders().
std::atomic<bool> isWaitLimited = false;
std::atomic<bool> hasGivenUp = false;  // Once one wait has timed out, later writes do not wait at all.

// Waits until the file can take more bytes. Returns false if the wait was given up. After an error it returns true, so
// that the write which follows reports the error.
bool awaitRoom(int file) {
  constexpr int kWaitMillis = 1000;
  for (pollfd request{file, POLLOUT, 0};;) {
    bool isLastWait = isWaitLimited;
    int ready = poll(&request, 1, hasGivenUp ? 0 : kWaitMillis);
    if (ready > 0 || (ready < 0 && errno != EINTR)) return true;
    if (ready < 0 || !isLastWait) continue;
    hasGivenUp = true;
    return false;
  }
}

// Opens a second, non-blocking descriptor for a pipe. Returns -1 if the file is no pipe, or cannot be opened again.
//
// Another writer may fill the pipe between our poll() and our write(), and the write must not block then. Setting
// O_NONBLOCK on the original descriptor would affect every process that shares it.
int openWithoutBlocking(int file) {
  struct stat status {};
  if (fstat(file, &status) != 0 || !S_ISFIFO(status.st_mode) || (fcntl(file, F_GETFL) & O_ACCMODE) == O_RDONLY)
    return -1;
  return open(fmt::format("/proc/self/fd/{}", file).c_str(), O_WRONLY | O_NONBLOCK | O_CLOEXEC);
}

// Writes the text in pieces of at most PIPE_BUF bytes. A pipe that poll() calls writable has room for that many, so all
// waiting happens in poll() and none in write(). Returns 0, or an errno value.
int writeInPieces(int file, std::string_view text) {
  while (!text.empty()) {
    if (!awaitRoom(file)) return ETIMEDOUT;
    ssize_t written = ::write(file, text.data(), std::min<size_t>(text.size(), PIPE_BUF));
    if (written < 0 && errno != EINTR && errno != EAGAIN) return errno;
    if (written > 0) text.remove_prefix(written);
  }
  return 0;
}

void printThroughHook(FILE* stream, const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vfprintfHook(stream, format, arguments);
  va_end(arguments);
}

}  // namespace

void print(FILE* stream, std::string_view text) {
  if (vfprintfHook == nullptr) return printPastHook(stream, text);
  if (!text.empty()) printThroughHook(stream, "%.*s", static_cast<int>(text.size()), text.data());
}

void printPastHook(FILE* stream, std::string_view text) {
  static std::atomic_flag hasWarned;
  int error = write(stream, text);
  // EPIPE deserves no warning: a reader such as `head` closes its pipe once it has all that it wants.
  if (error == 0 || error == EPIPE || stream != stdout || hasWarned.test_and_set()) return;
  warn(fmt::format("cannot write to the standard output: {}", describeWriteError(error)));
}

void warn(std::string_view message) {
  if (flags::PrintWarnings) print(stderr, fmt::format("Moka warning: {}\n", message));
}

int write(FILE* stream, std::string_view text) {
  int file = fileno(stream);
  flockfile(stream);
  if (__fpending(stream) != 0 && awaitRoom(file)) std::fflush(stream);  // What native code printed comes first.
  int ownEnd = openWithoutBlocking(file);
  int error = writeInPieces(ownEnd >= 0 ? ownEnd : file, withSurrogatesJoined(text));
  if (ownEnd >= 0) close(ownEnd);
  funlockfile(stream);
  return error;
}

const char* describeWriteError(int error) { return error == ETIMEDOUT ? "nobody is reading it" : std::strerror(error); }

void stopWaitingForReaders() { isWaitLimited = true; }

}  // namespace moka::host
