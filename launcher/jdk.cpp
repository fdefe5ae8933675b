// Searches for a suitable JDK, and chooses the path by which an overlay refers to it.
#include "launcher/jdk.h"

#include <algorithm>
#include <climits>
#include <cstdlib>
#include <string>
#include <tuple>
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

// Whether the folder's name has the number of the JDK's release in it, as java-17-openjdk does.
bool isNamedForRelease(const fs::path& jdk) {
  Checked<Jdk> found = checkRelease(jdk);
  return found && jdk.filename().string().find(std::to_string(found.value().release)) != std::string::npos;
}

// Orders the installed JDKs: the oldest release first, since that stays the same when a newer one is installed, and of
// the paths to one release those that name it.
auto preferenceOf(const fs::path& jdk) {
  Checked<Jdk> found = checkRelease(jdk);
  return std::tuple(found ? found.value().release : INT_MAX, !isNamedForRelease(jdk), jdk);
}

// The path by which an overlay should refer to the JDK, chosen to stay valid when the JDK is updated. If `jdk` is
// itself an overlay, this is the path of the JDK beneath it.
//
// An update may move the JDK to a folder that is named for its new version. So a link is kept if the user chose it or
// if it is named for the release, since such a link follows the update. Any other link, such as `default-java`, is
// resolved, since it may later lead to another major version.
fs::path lastingPathOf(const fs::path& jdk, bool isChosenByUser = false) {
  if (isThere(jdk / kLinkToJdk)) return fs::read_symlink(jdk / kLinkToJdk);
  fs::path path = fs::absolute(jdk);
  if (!path.has_filename()) path = path.parent_path();
  bool keepsLink = fs::is_symlink(path) && (isChosenByUser || isNamedForRelease(path));
  return keepsLink ? fs::canonical(path.parent_path()) / path.filename() : fs::canonical(path);
}

}  // namespace

Checked<fs::path> findJdk() {
  if (const char* chosen = std::getenv("MOKA_JDK"); chosen != nullptr && *chosen != '\0') {
    Checked<> suits = checkJdk(chosen);
    if (suits) return lastingPathOf(chosen, true);
    return Problem{std::string(chosen) + " is not a suitable JDK: " + suits.error().message + ". Moka needs " +
                   kSupportedJdks + "; set MOKA_JDK to the home of one."};
  }
  for (const char* jdk : {MOKA_DEFAULT_JDK, static_cast<const char*>(std::getenv("JAVA_HOME"))}) {
    if (jdk != nullptr && checkJdk(jdk)) return lastingPathOf(jdk);
  }
  std::error_code none;
  std::vector<fs::path> installed(fs::directory_iterator("/usr/lib/jvm", none), {});
  std::ranges::sort(installed, {}, preferenceOf);
  for (const fs::path& jdk : installed) {
    if (checkJdk(jdk)) return lastingPathOf(jdk);
  }
  return Problem{std::string("Moka needs ") + kSupportedJdks +
                 ", and found none. Install one (on Debian, the package openjdk-17-jdk-headless), or set MOKA_JDK to "
                 "the home of one."};
}

}  // namespace moka::launcher
