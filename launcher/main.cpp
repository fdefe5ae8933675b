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

namespace fs = std::filesystem;

int main(int argc, char** argv) {
  try {
    fs::path prefix = fs::read_symlink("/proc/self/exe").parent_path().parent_path();
    fs::path home = moka::launcher::findOrCreateOverlay(prefix, moka::launcher::findJdk());
    if (argc == 2 && std::string_view(argv[1]) == "--print-home") {
      std::puts(home.c_str());
      return 0;
    }

    unsetenv("JDK_ALTERNATE_VM");  // It would select another VM without a word.
    std::string java = home / "bin/java";
    argv[0] = java.data();
    execv(java.c_str(), argv);
    const char* advice = errno == EACCES ? "; set XDG_CACHE_HOME to a folder from which programs can run" : "";
    throw std::runtime_error("cannot run " + java + ": " + std::strerror(errno) + advice);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "Error: %s\n", error.what());
    return 1;
  }
}
