// `moka` takes the arguments of `java`, and hands them to the JDK's own launcher in an overlay (see overlay.h).
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <stdexcept>
#include <string_view>

#include "launcher/jdk.h"
#include "launcher/overlay.h"

namespace moka::launcher {
namespace {

namespace fs = std::filesystem;

// Replaces this process by the overlay's `java`. Returns only after --print-home, or after a failure.
Checked<> launch(int argc, char** argv) {
  fs::path prefix = fs::read_symlink("/proc/self/exe").parent_path().parent_path();
  fs::path jdk = MOKA_TRY(findJdk());
  fs::path home = MOKA_TRY(findOrCreateOverlay(prefix, jdk));
  if (argc == 2 && std::string_view(argv[1]) == "--print-home") {
    std::puts(home.c_str());
    return {};
  }

  unsetenv("JDK_ALTERNATE_VM");  // With it, the JDK's launcher would silently load another VM.
  std::string java = home / "bin/java";
  argv[0] = java.data();
  execv(java.c_str(), argv);
  const char* advice = errno == EACCES ? "; set XDG_CACHE_HOME to a folder from which programs can run" : "";
  return Problem{"cannot run " + java + ": " + std::strerror(errno) + advice};
}

}  // namespace
}  // namespace moka::launcher

int main(int argc, char** argv) {
  moka::Checked<> result;
  try {
    result = moka::launcher::launch(argc, argv);
  } catch (const std::exception& error) {  // From std::filesystem.
    result = moka::Problem{error.what()};
  }
  if (result) return 0;
  std::fprintf(stderr, "Error: %s\n", result.error().message.c_str());
  return 1;
}
