// Searches for a suitable JDK, and chooses the path by which an overlay refers to it.
#include "launcher/jdk.h"

#include <algorithm>
#include <cstdlib>
#include <string>
#include <vector>

#include "launcher/jdk_release.h"
#include "launcher/overlay.h"

namespace moka::launcher {
namespace {

namespace fs = std::filesystem;

bool isThere(const fs::path& path) {
  std::error_code unreadable;
  return fs::exists(path, unreadable);
}

// Checks that the JDK has the right version, and the files that Moka needs.
Checked<> checkJdk(const fs::path& jdk) {
  MOKA_TRY(checkRelease(jdk));
  for (const char* part : {"bin/java", "lib/modules", "lib/libjava.so", "lib/libjimage.so"}) {
    if (!isThere(jdk / part)) return Problem{std::string("it has no ") + part};
  }
  return {};
}

bool isNamedFor17(const fs::path& jdk) { return jdk.filename().string().find("17") != std::string::npos; }

// The path by which an overlay should refer to the JDK, chosen to stay valid when the JDK is updated. If `jdk` is
// itself an overlay, this is the path of the JDK beneath it.
//
// An update may move the JDK to a folder that is named for its new version. So a link is kept if the user chose it or
// if its name has "17" in it, since such a link follows the update. Any other link, such as `default-java`, is
// resolved, since it may later lead to another major version.
fs::path lastingPathOf(const fs::path& jdk, bool isChosenByUser = false) {
  if (isThere(jdk / kLinkToJdk)) return fs::read_symlink(jdk / kLinkToJdk);
  fs::path path = fs::absolute(jdk);
  if (!path.has_filename()) path = path.parent_path();
  bool keepsLink = fs::is_symlink(path) && (isChosenByUser || isNamedFor17(path));
  return keepsLink ? fs::canonical(path.parent_path()) / path.filename() : fs::canonical(path);
}

}  // namespace

Checked<fs::path> findJdk() {
  if (const char* chosen = std::getenv("MOKA_JDK"); chosen != nullptr && *chosen != '\0') {
    Checked<> suits = checkJdk(chosen);
    if (suits) return lastingPathOf(chosen, true);
    return Problem{std::string(chosen) + " is not a suitable JDK: " + suits.error().message +
                   ". Moka needs OpenJDK 17; set MOKA_JDK to the home of one."};
  }
  for (const char* jdk : {MOKA_DEFAULT_JDK, static_cast<const char*>(std::getenv("JAVA_HOME"))}) {
    if (jdk != nullptr && checkJdk(jdk)) return lastingPathOf(jdk);
  }
  std::error_code none;
  std::vector<fs::path> installed(fs::directory_iterator("/usr/lib/jvm", none), {});
  std::ranges::sort(installed, {}, [](const fs::path& jdk) { return std::pair(!isNamedFor17(jdk), jdk); });
  for (const fs::path& jdk : installed) {
    if (checkJdk(jdk)) return lastingPathOf(jdk);
  }
  return Problem{
      "Moka needs OpenJDK 17, and found none. Install it (on Debian, the package openjdk-17-jdk-headless), or set "
      "MOKA_JDK to the home of one."};
}

}  // namespace moka::launcher
