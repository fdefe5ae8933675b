#include "jit/replay/replay_file.h"

#include <algorithm>
#include <cstring>
#include <nlohmann/json.hpp>

#include "jit/ir/graph.h"
#include "runtime/base/flag_table.h"
#include "runtime/base/low_memory.h"
#include "runtime/base/problem.h"
#include "runtime/base/text.h"
#include "runtime/code/code_image.h"
#include "runtime/code/pointer_cells.h"

namespace moka::jit {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(VmConfig, compressedReferences, referenceShift, recordStoreStub, stackLimitOffset,
                                   compiledEntryOffset, trapStub, enterMonitorStub, sampleStub, sampleCountOffset)

namespace replay {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PortableCode, bytes, targets)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Replay, method, flags, vm, graph, answers, code)

namespace {

using Json = nlohmann::json;

constexpr std::string_view kFormat = "moka-replay";
constexpr int kVersion = 1;
constexpr std::string_view kOutputFlags[] = {"Print*", "Save*", "Report", "EventLog", "CITime"};

std::string dump(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }

// The passes trust the graph, so a file that has been changed must not reach them.
size_t checksumOf(const Json& content) { return std::hash<std::string>()(dump(content)); }

// Differs between two builds that number a graph's operations differently, or whose graphs have other members.
size_t fingerprintOfIr() {
#define X(name, inputs, payload, flags) #name " "
  return std::hash<std::string>()(
      fmt::format("{} {} {} {}", MOKA_IR_OPS(X), sizeof(Node), sizeof(Block), sizeof(FrameState)));
#undef X
}

std::vector<Relocation> inOrder(std::vector<Relocation> relocations) {
  std::ranges::sort(relocations, {}, [](Relocation it) { return it.offset; });
  return relocations;
}

}  // namespace

PortableCode PortableCode::of(const CodeImage& image) {
  PortableCode code{{image.start, image.start + image.size}, {}};
  for (Relocation relocation : inOrder(image.relocations)) {
    std::memset(&code.bytes[relocation.offset], 0, sizeof(uint32_t));
    bool isOwn = relocation.target - lowAddress(image.start) <= image.size;
    bool isCell = isPointerCell(reinterpret_cast<void*>(uintptr_t{relocation.target}));
    code.targets.push_back(isOwn || isCell ? 0 : relocation.target);
  }
  return code;
}

bool PortableCode::matches(const CodeImage& image) const {
  auto isSame = [](uint32_t target, Relocation relocation) { return target == 0 || target == relocation.target; };
  return bytes == of(image).bytes && std::ranges::equal(targets, inOrder(image.relocations), isSame);
}

std::vector<std::string> presentFlags() {
  std::vector<std::string> settings;
  for (const flags::Flag& flag : flags::all()) {
    auto names = [&](std::string_view pattern) { return matchesWildcards(pattern, flag.name); };
    if (flag.is(flags::kObeyed) && flag.value() != flag.byDefault && std::ranges::none_of(kOutputFlags, names))
      settings.push_back(flag.asOption().substr(std::strlen("-XX:")));
  }
  return settings;
}

std::string textOf(const Replay& replay) {
  Json content = Json::parse(dump(replay));  // As a reader will find it, with any bytes that are not text replaced.
  return dump({{"format", kFormat},
               {"version", kVersion},
               {"ir", fingerprintOfIr()},
               {"checksum", checksumOf(content)},
               {"replay", content}}) +
         "\n";
}

Checked<Replay> parse(std::string_view text) {
  try {
    Json file = Json::parse(text);
    if (file.at("format") != kFormat) return Problem{"it is not a file of -XX:SaveReplays"};
    if (file.at("version") != kVersion)
      return problem("it has the version {}, and not {}", dump(file["version"]), kVersion);
    if (file.at("checksum") != checksumOf(file.at("replay"))) return Problem{"it is damaged, or has been edited"};
    if (file.at("ir") != fingerprintOfIr()) return Problem{"it comes from a build of Moka with another IR"};
    auto saved = file["replay"].get<Replay>();
    // A file from somebody else must not choose a library to run.
    std::erase_if(saved.flags, [](const std::string& setting) { return setting.starts_with("LLVMPlugin"); });
    return saved;
  } catch (const Json::exception&) {
    return Problem{"it is not a whole file of -XX:SaveReplays"};
  }
}

}  // namespace replay
}  // namespace moka::jit
