#include "jit/workbench/replay_saving.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <fstream>

#include "jit/base/output.h"
#include "jit/ir/text_oracle.h"
#include "jit/policy/driver.h"
#include "jit/replay/graph_numbers.h"
#include "jit/workbench/files.h"

namespace moka::jit::workbench {
namespace {

constexpr size_t kLongestName = 100;

// Such as 00042-level3-Route.walk.json. The id comes first, so that a listing has the order of the compilations.
std::string fileNameOf(const NewCompilation& compilation) {
  const Method& method = *compilation.task.method;
  std::string_view holder = method.holder->name.substr(method.holder->name.rfind('/') + 1);
  std::string name = fmt::format("{}.{}", holder.substr(0, holder.find('+')), method.name).substr(0, kLongestName);
  std::ranges::replace_if(
      name, [](char c) { return c < 0 || (std::isalnum(c) == 0 && c != '.'); }, '_');
  return fmt::format("{:05}-level{}-{}.json", compilation.id, compilation.task.level, name);
}

}  // namespace

Checked<> ReplaySaver::prepareFolder() {
  std::error_code error;
  std::filesystem::create_directories(flags::SaveReplays, error);
  if (error) return Problem{error.message()};
  return checkCanReplace(std::string(flags::SaveReplays) + "/replay");
}

// The passes do not ask all that is needed to print their graphs, so that is asked here.
ReplaySaver::ReplaySaver(const NewCompilation& compilation)
    : graph_(compilation.graph),
      oracle_(compilation.recorded),
      path_(fmt::format("{}/{}", flags::SaveReplays, fileNameOf(compilation))) {
  replay_.method = standardText(compilation.task.method->shortName());
  replay_.flags = replay::presentFlags();
  replay_.vm = currentTarget();
  graph_.trace->listsNodes = true;
  graph_.trace->afterPass = [next = graph_.trace->afterPass](const Graph& after, std::string_view pass) {
    declarationsFor(after);
    if (next) next(after, pass);
  };
}

void ReplaySaver::onParsed() {
  oracle_.isRecording = true;
  replay_.graph = replay::numbersOf(graph_);
}

void ReplaySaver::onEnded(const CodeImage* image) {
  if (!std::exchange(oracle_.isRecording, false)) return;
  replay_.answers = std::move(oracle_.answers);
  if (image != nullptr) replay_.code = replay::PortableCode::of(*image);
  std::ofstream file(path_);
  if (file << replay::textOf(replay_) << std::flush) return;
  static std::once_flag once;
  std::call_once(once, [&] { warn(fmt::format("-XX:SaveReplays cannot write {}: {}", path_, std::strerror(errno))); });
}

}  // namespace moka::jit::workbench
