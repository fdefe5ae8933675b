// Finds the JDK home from the paths of the loaded libraries, and renews an overlay that is out of date.
#include "libjvm/java_home.h"

#include <dlfcn.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <vector>

#include "launcher/jdk_release.h"
#include "launcher/overlay.h"
#include "runtime/base/problem.h"

namespace moka {
namespace {

namespace fs = std::filesystem;

// The path of the shared library that holds the address. Links are not resolved, since that would lead out of an
// overlay.
fs::path libraryHolding(const void* address) {
  Dl_info info{};
  return address != nullptr && dladdr(address, &info) != 0 ? info.dli_fname : "";
}

fs::path ourFolder() { return libraryHolding(reinterpret_cast<void*>(libraryHolding)).parent_path(); }

// Executes the program in place of this process, with the arguments that this process began with. Returns only if that
// fails.
void replaceProcess(const fs::path& program) {
  std::vector<std::string> words;
  std::ifstream commandLine("/proc/self/cmdline");
  for (std::string word; std::getline(commandLine, word, '\0');) words.push_back(word);
  std::vector<char*> arguments;
  arguments.reserve(words.size() + 1);
  for (std::string& word : words) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  execv(program.c_str(), arguments.data());
}

}  // namespace

// libjvm.so is normally in HOME/lib/server or HOME/lib/client. If a JDK's own launcher was told to load it from
// elsewhere, the home is that launcher's, which is found through its libjli.
Checked<std::string> findJavaHome() {
  fs::path ours = ourFolder().parent_path().parent_path();
  fs::path launchers = libraryHolding(dlsym(RTLD_DEFAULT, "JLI_Launch")).parent_path().parent_path();
  std::error_code ignored;
  for (const fs::path& home : {ours, launchers}) {
    if (home.empty() || !fs::exists(home / "lib/modules", ignored)) continue;
    std::string path = fs::absolute(home, ignored).lexically_normal();
    Checked<Jdk> found = launcher::checkRelease(path);
    if (!found) return problem("Moka needs {}, and cannot use {}: {}.", kSupportedJdks, path, found.error().message);
    jdk = found.value();
    return path;
  }
  return problem("Moka's libjvm.so is not in a JDK; use the home that `moka --print-home` prints.");
}

bool isLoadedAsClient() { return ourFolder().filename() == "client"; }

void followJdkUpdate(const std::string& home) {
  std::error_code ignored;
  fs::path program = fs::read_symlink("/proc/self/exe", ignored);  // Read first: renewing deletes the file.
  if (!launcher::renewIfOutdated(home)) return;
  if (fs::equivalent(program.parent_path(), fs::path(home) / "bin", ignored)) replaceProcess(program);
}

}  // namespace moka
