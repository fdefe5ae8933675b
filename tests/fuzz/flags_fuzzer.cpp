// The VM's options, one on each line. The file "options" holds the whole input too, for those that name a file.
//
// A process applies its options once, so these sources cannot forget them. They are included here, where their state
// can be cleared between inputs.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>
#include <vector>

#include "runtime/base/check.h"

#define MOKA_VERSION "0"  // Here, because the linter reads the usual build, which lacks this file.
// NOLINTBEGIN(bugprone-suspicious-include)
#include "runtime/base/log.cpp"
#include "runtime/code/compile_commands.cpp"
#include "tools/libjvm/options.cpp"
// NOLINTEND(bugprone-suspicious-include)

namespace moka {
namespace {

struct Exit {};

bool isApplying = false;

void forgetOptions() {
  using Setting = std::variant<flags::Bool, flags::Int, flags::Size, flags::Double, flags::String>;
  static const std::vector<Setting> kDefaults = [] {
    std::vector<Setting> values;
    for (const flags::Flag& flag : flags::all()) std::visit([&](auto* at) { values.emplace_back(*at); }, flag.value);
    return values;
  }();
  for (size_t i = 0; i < kDefaults.size(); i++) {
    auto& flag = const_cast<flags::Flag&>(flags::all()[i]);
    std::visit([&]<typename T>(T* at) { *at = std::get<T>(kDefaults[i]); }, flag.value);
    flag.wasSet = false;
  }
  flags::mode = flags::Mode::Mixed;
  library::settings() = {};
  log::outputs.clear();
  compile_commands::rules.clear();
  compile_commands::isQuiet = false;
  unheededOptions.clear();
  oldGcLog = {};
}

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
  if (!applyOptions({JNI_VERSION_10, static_cast<jint>(options.size()), options.data(), JNI_FALSE}).empty()) return;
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
void boot_image::patchModule(std::string_view /*module*/, std::string_view /*path*/) {}
void boot_image::appendPath(std::string_view /*path*/) {}

}  // namespace moka

// The linker sends these here, so that log files do not pile up.
// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" {
FILE* __real_fopen(const char* path, const char* mode);
FILE* __wrap_fopen(const char* path, const char* mode) { return moka::isApplying ? stdout : __real_fopen(path, mode); }
int __real_rename(const char* from, const char* to);
int __wrap_rename(const char* from, const char* to) { return moka::isApplying ? 0 : __real_rename(from, to); }

const char* __asan_default_options() { return "detect_leaks=0"; }  // The text of a flag is never freed.
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  moka::host::vfprintfHook = [](FILE* /*stream*/, const char* /*format*/, va_list /*arguments*/) { return 0; };
  moka::forgetOptions();
  moka::isApplying = true;
  try {
    moka::apply({data, data + size});
  } catch (const moka::Exit&) {
  }
  moka::isApplying = false;
  return 0;
}
