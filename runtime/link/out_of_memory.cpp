#include "runtime/link/out_of_memory.h"

#include <fmt/core.h>
#include <unistd.h>

#include <atomic>
#include <cstdlib>

#include "runtime/base/check.h"
#include "runtime/base/flags.h"
#include "runtime/base/host.h"
#include "runtime/base/text.h"
#include "runtime/object/events.h"
#include "runtime/thread/safepoint.h"

namespace moka {

void reportOutOfMemory(std::string_view message) {
  constexpr int kExitStatus = 3;
  static std::atomic<bool> wasReported;
  bool endsProcess = flags::CrashOnOutOfMemoryError || flags::ExitOnOutOfMemoryError;
  Thread& self = *Thread::current();
  if (wasReported.exchange(true)) {
    if (!endsProcess) return;
    // Another thread is already ending the process, so block for ever. Otherwise the program could catch this error and
    // exit in its own way, while that thread is still writing files.
    SafeScope safe(self);
    for (;;) pause();
  }

  firstOutOfMemory.announce(self, message);
  if (!flags::OnOutOfMemoryError.empty()) {
    std::string command = withProcessId(flags::OnOutOfMemoryError);
    host::print(stdout,
                fmt::format("# java.lang.OutOfMemoryError: {}\n# Executing /bin/sh -c \"{}\"\n", message, command));
    if (std::system(command.c_str()) < 0) std::perror("cannot run the command of -XX:OnOutOfMemoryError");
  }
  if (endsProcess) events::exiting.announce(self);
  if (flags::CrashOnOutOfMemoryError) fatal(fmt::format("Aborting due to java.lang.OutOfMemoryError: {}", message));
  if (flags::ExitOnOutOfMemoryError) {
    host::print(stdout, fmt::format("Terminating due to java.lang.OutOfMemoryError: {}\n", message));
    _exit(kExitStatus);
  }
}

}  // namespace moka
