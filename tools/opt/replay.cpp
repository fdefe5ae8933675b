#include "tools/opt/replay.h"

#include <fmt/core.h>

#include <filesystem>
#include <memory>

#include "jit/base/output.h"
#include "jit/ir/limits.h"
#include "jit/opt/pipeline.h"
#include "jit/policy/code_listing.h"
#include "jit/policy/llvm_module.h"
#include "jit/replay/graph_numbers.h"
#include "jit/replay/replay_file.h"
#include "runtime/base/flag_options.h"
#include "runtime/base/problem.h"
#include "runtime/code/code_cache.h"
#include "runtime/object/heap.h"

namespace moka::jit {
namespace {

// Gives this process the settings that the passes and the back ends read.
Checked<> imitateVm(const replay::Replay& saved, const ReplayOptions& options) {
  static heap::RegionRanks ranks;  // The passes ask only whether there are any.
  flags::reset();
  for (const auto* settings : {&saved.flags, &options.flags}) {
    for (const std::string& setting : *settings) MOKA_TRY(flags::set(setting));
  }
  for (const flags::Flag& flag : flags::all()) MOKA_TRY(flag.checkRange(flag.value()));
  heap::geometry.compressed = saved.vm.compressedReferences;
  heap::geometry.shift = saved.vm.referenceShift;
  heap::barrier.ranks = saved.vm.recordStoreStub != 0 ? &ranks : nullptr;
  static const bool kHasCodeCache = code_cache::initialize();
  if (!kHasCodeCache) return Problem{"there is no memory for code below 2 GB"};
  llvmModuleFolder = std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path() / "lib";
  MOKA_TRY(configurePipelines());
  return checkLlvmPipeline();
}

// The frontend has built the graph for its own level. Of the two that optimise, only one has counters.
Checked<> changeLevel(Graph& graph, int level) {
  if (level == 0 || level == graph.level) return {};
  if (!graph.tier().optimizes)
    return problem("--level needs a compilation of level 3 or 4, and not of {}", graph.level);
  graph.level = level;
  for (Block* block : graph.blocks) std::erase_if(block->nodes, [](Node* node) { return node->op == Op::Countdown; });
  return {};
}

Checked<> generate(Graph& graph, const VmConfig& vm, CodeImage& image) {
  std::unique_ptr<BackEnd> backEnd(graph.tier().usesLlvm() ? newLlvmBackEnd() : newBaselineBackEnd());
  if (backEnd == nullptr) return Problem{"level 4 needs the LLVM back end"};
  try {
    limits::Budget budget;
    optimize(graph, true);
    return backEnd->compile(graph, vm, image);
  } catch (const limits::Exceeded& exceeded) {
    return Problem{exceeded.reason};
  }
}

}  // namespace

Checked<> replayCompilation(std::string_view text, const ReplayOptions& options) {
  replay::Replay saved = MOKA_TRY(replay::parse(text));
  MOKA_TRY(imitateVm(saved, options));
  RecordedOracle oracle(saved.answers);
  Graph graph(oracle);
  replay::rebuild(graph, saved.graph);
  MOKA_TRY(changeLevel(graph, options.level));
  Trace trace;
  trace.marksCode = true;
  graph.trace = &trace;
  CodeImage image;
  MOKA_TRY(generate(graph, saved.vm, image));

  bool isSame = saved.code.matches(image);
  std::string verdict = isSame ? "the code is the VM's"
                               : fmt::format("the code is not the VM's, which had {} bytes", saved.code.bytes.size());
  if (!isSame && oracle.guesses != 0)
    verdict += fmt::format("; the VM was not asked {} of the questions", oracle.guesses);
  if (!options.onlyChecks) {
    std::string listing = fmt::format("; {} [level {}], {} bytes\n", saved.method, graph.level, image.size);
    for (const AssemblyLine& line : CodeCopy(image, trace).disassemble())
      listing += fmt::format("  {:6x} {}{}\n", line.offset, line.text, line.remark.empty() ? "" : "  ; " + line.remark);
    printText(listing + "; " + verdict + "\n");
  }
  code_cache::release(image.start, image.size);
  return options.onlyChecks && !isSame ? Problem{verdict} : Checked<>();
}

}  // namespace moka::jit
