#include "jit/opt/pipeline.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>

#include "jit/ir/cfg.h"
#include "jit/ir/loops.h"
#include "jit/ir/printer.h"
#include "jit/ir/verifier.h"
#include "jit/opt/passes.h"
#include "runtime/base/check.h"
#include "runtime/base/flags.h"
#include "runtime/base/log.h"

namespace moka::jit {
namespace {

constexpr bool kRequired = true;

constexpr Pass kPipeline[] = {
    {"parse", orderBlocks, 1, 4, kRequired},
    {"simplify", simplify, 1},
    {"dead-code", removeDeadCode, 3},
    {"thread-jumps", threadJumps, 3},
    {"simplify", simplify, 3},
    {"forward-loads", forwardLoads, 3},
    {"number-values", numberValues, 1},
    {"simplify", simplify, 3},
    {"escape", removeAllocations, 3},
    {"hoist", hoistInvariants, 3},
    {"forward-loads", forwardLoads, 3},
    {"number-values", numberValues, 3},
    {"predicate", predicateLoops, 3},
    {"hoist", hoistInvariants, 3},
    {"number-values", numberValues, 3},
    {"simplify", simplify, 3},
    {"polls", removePolls, 3},
    {"dead-code", removeDeadCode, 1},
    {"lower", lower, 1, 4, kRequired},
    {"thread-jumps", threadJumps, 1},
    {"simplify", simplify, 1, 4, kRequired},
    {"select", convertToSelects, 3, 3},
    {"simplify", simplify, 3, 3, kRequired},
    {"addresses", foldAddresses, 1},
    {"dead-code", removeDeadCode, 1, 4, kRequired},
    {"final", weighBlocks, 1, 4, kRequired},
};

constexpr size_t firstRun(std::string_view name) {
  return std::ranges::find(kPipeline, name, &Pass::name) - std::begin(kPipeline);
}
static_assert(firstRun("number-values") < firstRun("escape"), "a path that is never taken would make objects escape");
static_assert(firstRun("escape") < firstRun("hoist"), "the fields of a removed object may be invariant");
static_assert(firstRun("hoist") < firstRun("predicate"), "a bounds check can go only if its length is invariant");
static_assert(firstRun("predicate") < firstRun("polls"), "predication marks the loops that an array bounds");
static_assert(firstRun("lower") < firstRun("select"), "an arm may run early only once no Refine pins it");

std::atomic<int64_t> passNanos[std::size(kPipeline)];

}  // namespace

std::span<const Pass> pipeline() { return kPipeline; }

bool listsName(std::string_view list, std::string_view name) {
  while (!list.empty()) {
    size_t length = std::min(list.find(','), list.size());
    if (list.substr(0, length) == name) return true;
    list.remove_prefix(std::min(length + 1, list.size()));
  }
  return false;
}

void weighBlocks(Graph& graph) {
  LoopForest forest(graph);
  estimateFrequencies(graph, forest);
}

void optimize(Graph& graph, bool isWatched) {
  graph.isWatched = isWatched;
  for (const Pass& pass : kPipeline) {
    if (graph.level < pass.lowestLevel || graph.level > pass.highestLevel) continue;
    if (!pass.isRequired && listsName(flags::DisablePasses, pass.name)) continue;
    int64_t start = flags::CITime ? log::uptimeNanos() : 0;
    pass.run(graph);
    if (flags::CITime) passNanos[firstRun(pass.name)] += log::uptimeNanos() - start;

    auto describe = [&] {
      return fmt::format("{} at level {} after {}", graph.classes.nameOf(graph.method), graph.level, pass.name);
    };
    if (isWatched && (listsName(flags::PrintIR, pass.name) || listsName(flags::PrintIR, "all"))) {
      fmt::print("; {}\n{}\n", describe(), toText(graph));
      std::fflush(stdout);
    }
    if (std::string fault = flags::VerifyIR ? verify(graph) : ""; !fault.empty()) {
      fatal(fmt::format("{}\ninvalid IR in {}: {}", toText(graph), describe(), fault));
    }
  }
  if (std::string fault = flags::VerifyIR && graph.lowered ? verifyForBackEnd(graph) : ""; !fault.empty()) {
    fatal(fmt::format("{}\ninvalid IR in {}: {}", toText(graph), graph.classes.nameOf(graph.method), fault));
  }
}

void printPassTimes() {
  for (size_t i = 0; i < std::size(kPipeline); i++) {
    if (passNanos[i] != 0) fmt::print("  pass {:<14} {:9.1f} ms\n", kPipeline[i].name, passNanos[i] / 1e6);
  }
}

}  // namespace moka::jit
