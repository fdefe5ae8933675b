#include "runtime/link/out_of_memory.h"

#include <fmt/core.h>
#include <unistd.h>

#include <atomic>
#include <cstdlib>

#include "runtime/base/check.h"
#include "runtime/base/host.h"
#include "runtime/base/process_flags.h"

namespace moka {

void reportOutOfMemory(std::string_view message) {
  constexpr int kExitStatus = 3;
  static std::atomic<bool> wasReported;
  if (wasReported.exchange(true)) return;

  if (!flags::OnOutOfMemoryError.empty()) {
    std::string command(flags::OnOutOfMemoryError);
    for (size_t at; (at = command.find("%p")) != command.npos;) command.replace(at, 2, std::to_string(getpid()));
    host::print(stdout,
                fmt::format("# java.lang.OutOfMemoryError: {}\n# Executing /bin/sh -c \"{}\"\n", message, command));
    if (std::system(command.c_str()) < 0) std::perror("cannot run the command of -XX:OnOutOfMemoryError");
  }
  if (flags::CrashOnOutOfMemoryError) fatal(fmt::format("Aborting due to java.lang.OutOfMemoryError: {}", message));
  if (flags::ExitOnOutOfMemoryError) {
    host::print(stdout, fmt::format("Terminating due to java.lang.OutOfMemoryError: {}\n", message));
    _exit(kExitStatus);
  }
}

}  // namespace moka
