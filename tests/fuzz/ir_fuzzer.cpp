// IR text with its verifier and printer; or a saved profile, if the input begins with a brace. What is read without an
// error must be written in a form that can be read again.
#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <string>
#include <vector>

#include "jit/ir/parser.h"
#include "jit/ir/printer.h"
#include "jit/workbench/profile_file.h"
#include "runtime/base/check.h"

namespace moka::jit {
namespace {

void checkGraph(std::string_view text) {
  TextOracle oracle;
  Graph graph(oracle);
  if (!parseText(graph, text, oracle)) return;
  std::string printed = declarationsFor(graph) + toText(graph);
  TextOracle secondOracle;
  Graph second(secondOracle);
  Checked<> reread = parseText(second, printed, secondOracle);
  if (!reread) fatal(fmt::format("{}\nthis was printed, but cannot be read: {}", printed, reread.error().message));
}

bool readProfile(std::string_view text, std::vector<workbench::SavedClass>& classes) {
  static int file = memfd_create("profile", 0);
  MOKA_CHECK(ftruncate(file, 0) == 0 && pwrite(file, text.data(), text.size(), 0) == std::ssize(text));
  workbench::ProfileFile profile = workbench::readProfileFile(fmt::format("/proc/self/fd/{}", file));
  if (!profile.classes) return false;
  classes = std::move(profile.classes).take();
  return true;
}

void checkProfile(std::string_view text) {
  std::vector<workbench::SavedClass> classes;
  if (!readProfile(text, classes)) return;
  std::string written = workbench::profileText(classes);
  std::vector<workbench::SavedClass> second;
  MOKA_CHECK(readProfile(written, second) && workbench::profileText(second) == written);
}

}  // namespace
}  // namespace moka::jit

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  std::string_view text(reinterpret_cast<const char*>(data), size);
  text.starts_with('{') ? moka::jit::checkProfile(text) : moka::jit::checkGraph(text);
  return 0;
}
