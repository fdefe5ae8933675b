// The VM's options, one on each line. The file "options" holds the whole input too, for those that name a file.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>
#include <vector>

#include "libjvm/options.h"
#include "runtime/base/check.h"
#include "runtime/base/flags.h"
#include "runtime/base/host.h"
#include "runtime/library/library.h"
#include "runtime/link/boot_image.h"
#include "runtime/service/jvmti/agents.h"
#include "runtime/service/recorder/commands.h"

namespace moka {
namespace {

struct Exit {};

// Makes an empty folder the current one, for as long as it lives.
class InScratchFolder {
 public:
  InScratchFolder() {
    static std::string folder = [] {
      std::string path = std::filesystem::temp_directory_path() / "moka-fuzz-XXXXXX";
      MOKA_CHECK(mkdtemp(path.data()) != nullptr);
      return path;
    }();
    static int unused [[maybe_unused]] = std::atexit([] { std::filesystem::remove_all(folder); });
    std::filesystem::current_path(folder);
  }
  ~InScratchFolder() { std::filesystem::current_path(before_); }

 private:
  std::filesystem::path before_ = std::filesystem::current_path();
};

void apply(std::string input) {
  std::ranges::replace(input, '/', '.');  // No path may lead out of the folder.
  InScratchFolder scratch;
  if (input.find("options") != input.npos) std::ofstream("options") << input;
  std::vector<std::string> lines;
  std::istringstream stream(input);
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  std::vector<JavaVMOption> options;
  options.reserve(lines.size());
  for (std::string& line : lines) options.push_back({line.data(), nullptr});
  if (!applyOptions({JNI_VERSION_10, static_cast<jint>(options.size()), options.data(), JNI_FALSE})) return;
  MOKA_CHECK(flags::InitialHeapSize <= flags::MaxHeapSize);
  MOKA_CHECK(flags::TieredStopAtLevel >= 0 && flags::TieredStopAtLevel <= 4 && flags::ThreadStackSize >= 136);
}

}  // namespace

// What the options reach of the rest of the VM.
library::Settings& library::settings() {
  static Settings instance;
  return instance;
}
bool library::wantsManagementAgent() { return settings().properties.contains("com.sun.management"); }
void library::exitProcess(int /*status*/) { throw Exit(); }
void library::appendBootClassPath(std::string_view /*path*/) {}
void boot_image::patchModule(std::string_view /*module*/, std::string_view /*path*/) {}
void boot_image::forgetPaths() {}
void jvmti::addStartupAgent(Agent /*agent*/) {}  // NOLINT(performance-unnecessary-value-param)
void jvmti::forgetStartupAgents() {}
Checked<> recorder::addStartupRecording(std::string_view /*options*/) { return {}; }
void recorder::forgetStartupRecordings() {}

}  // namespace moka

// The text of a flag is never freed.
// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" const char* __asan_default_options() { return "detect_leaks=0"; }

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  moka::host::vfprintfHook = [](FILE* /*stream*/, const char* /*format*/, va_list /*arguments*/) { return 0; };
  moka::forgetOptions();
  try {
    moka::apply({data, data + size});
  } catch (const moka::Exit&) {
  }
  return 0;
}
