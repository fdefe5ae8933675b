#include "jit/opt/pipeline.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>

#include "jit/base/output.h"
#include "jit/ir/limits.h"
#include "jit/ir/printer.h"
#include "jit/ir/text_oracle.h"
#include "jit/ir/trace.h"
#include "jit/ir/verifier.h"
#include "jit/opt/passes.h"
#include "runtime/base/check.h"
#include "runtime/base/crash_context.h"
#include "runtime/base/flags.h"
#include "runtime/base/log.h"
#include "runtime/base/text.h"

namespace moka::jit {

namespace {

#define X(name, function, stage, help) {name, function, Pass::Stage::stage, help},
constexpr Pass kPasses[] = {MOKA_PASSES(X)};
#undef X

constexpr bool kRequired = true;

// One row of the default pipeline: a pass, and the levels that run it. -XX:DisablePasses does not skip a required row.
struct Step {
  std::string_view pass;
  uint8_t lowestLevel;
  uint8_t highestLevel = kLlvmLevel;
  bool isRequired = false;

  bool runsAt(int level) const { return level >= lowestLevel && level <= highestLevel; }
};

constexpr Step kDefaultPipeline[] = {
    {"parse", kSimpleLevel, kLlvmLevel, kRequired},
    {"simplify", kSimpleLevel},
    {"dead-code", kOptimizingLevel},
    {"thread-jumps", kOptimizingLevel},
    {"simplify", kOptimizingLevel},
    {"forward-loads", kOptimizingLevel},
    {"number-values", kSimpleLevel},
    {"simplify", kOptimizingLevel},
    {"escape", kOptimizingLevel},
    {"hoist", kSimpleLevel, kSimpleLevel},
    {"predicate", kSimpleLevel, kSimpleLevel},
    {"polls", kSimpleLevel, kSimpleLevel},
    {"hoist", kOptimizingLevel},
    {"unswitch", kLlvmLevel},
    {"forward-loads", kOptimizingLevel},
    {"number-values", kOptimizingLevel},
    {"carry-fields", kOptimizingLevel},
    {"predicate", kOptimizingLevel},
    {"hoist", kOptimizingLevel},
    {"number-values", kOptimizingLevel},
    {"closed-forms", kOptimizingLevel},
    {"simplify", kOptimizingLevel},
    {"merge-locks", kOptimizingLevel},
    {"polls", kOptimizingLevel},
    {"strips", kLlvmLevel},
    {"mark-ranges", kOptimizingLevel},
    {"dead-code", kSimpleLevel},
    {"lower", kSimpleLevel, kLlvmLevel, kRequired},
    {"thread-jumps", kSimpleLevel},
    {"simplify", kSimpleLevel, kLlvmLevel, kRequired},
    {"select", kOptimizingLevel, kOptimizingLevel},
    {"simplify", kOptimizingLevel, kOptimizingLevel, kRequired},
    {"share-traps", kLlvmLevel},
    {"addresses", kSimpleLevel},
    {"dead-code", kSimpleLevel, kLlvmLevel, kRequired},
    {"final", kSimpleLevel, kLlvmLevel, kRequired},
};

// A rule for pipelines that have both passes: `earlier` must first run before `later` first does.
struct OrderRule {
  std::string_view earlier;
  std::string_view later;
  std::string_view reason;
};

constexpr OrderRule kOrderRules[] = {
    {"number-values", "escape", "a path that is never taken would make objects escape"},
    {"escape", "hoist", "the fields of a removed object may be invariant"},
    {"hoist", "predicate", "a bounds check can go only if its length is invariant"},
    {"predicate", "polls", "predication marks the loops that an array bounds"},
};

constexpr std::string_view kRunOnce[] = {"parse", "escape", "lower", "final"};
// The passes that are appended to a user's list, to bring the graph into the form that a back end needs.
constexpr std::string_view kClosingPasses[] = {"simplify", "dead-code", "final"};

constexpr const Pass* passNamed(std::string_view name) { return std::ranges::find(kPasses, name, &Pass::name); }
constexpr const Step* firstStep(std::string_view name) {
  return std::ranges::find(kDefaultPipeline, name, &Step::pass);
}

static_assert(std::ranges::all_of(kDefaultPipeline,
                                  [](Step step) { return passNamed(step.pass) != std::end(kPasses); }));
static_assert(std::ranges::all_of(kOrderRules,
                                  [](OrderRule rule) { return firstStep(rule.earlier) < firstStep(rule.later); }));

PassList pipelines[kLevelCount];
std::atomic<int64_t> passNanos[std::size(kPasses)];

template <typename Keep>
std::string namesOfPasses(Keep keep) {
  std::string names;
  for (const Pass& pass : kPasses) {
    if (keep(pass)) names.append(names.empty() ? "" : ",").append(pass.name);
  }
  return names;
}

std::string namesOfAllPasses() {
  return namesOfPasses([](const Pass&) { return true; });
}

Checked<> checkNames(std::string_view list, const std::string& known) {
  while (!list.empty()) {
    std::string_view name = takeUntil(list, ',');
    if (!listHas(known, ',', name)) return Problem{fmt::format("names '{}', which is not one of: {}", name, known)};
  }
  return {};
}

// Checks that no pass is on the wrong side of `lower`.
Checked<> checkStages(const PassList& passes) {
  bool isLowered = false;
  for (const Pass* pass : passes) {
    Pass::Stage wrong = isLowered ? Pass::Stage::High : Pass::Stage::Lowered;
    if (pass->stage == wrong) {
      const char* side = isLowered ? "after" : "before";
      return Problem{
          fmt::format("runs '{0}' {1} 'lower'; the passes that can run {1} it are: {2}", pass->name, side,
                      namesOfPasses([&](const Pass& other) { return other.stage != wrong && other.name != "lower"; }))};
    }
    isLowered |= pass->name == "lower";
  }
  return {};
}

Checked<> checkOrder(const PassList& passes) {
  for (std::string_view name : kRunOnce) {
    if (std::ranges::count(passes, name, &Pass::name) > 1)
      return Problem{fmt::format("runs '{}', which can run once, twice", name)};
  }
  auto first = [&](std::string_view name) { return std::ranges::find(passes, name, &Pass::name); };
  if (first("parse") != passes.end() && first("parse") != passes.begin())
    return Problem{"must have 'parse' first, or not at all"};
  if (passes.end() - first("final") > 1) return Problem{"must have 'final' last, or not at all"};
  for (auto [earlier, later, reason] : kOrderRules) {
    if (first(earlier) == passes.end() || first(earlier) < first(later)) continue;
    return Problem{
        fmt::format("runs '{1}' before '{0}'; the valid order is '{0},{1}', because {2}", earlier, later, reason)};
  }
  return {};
}

void addDefaultSteps(PassList& passes, int level, const Step* begin, const Step* end) {
  for (const Step& step : std::span(begin, end)) {
    if (!step.runsAt(level) || (!step.isRequired && listHas(flags::DisablePasses, ',', step.pass))) continue;
    passes.push_back(passNamed(step.pass));
  }
}

// Completes the user's list with the passes that every compilation needs.
PassList completed(PassList passes, int level) {
  std::erase_if(passes, [](const Pass* pass) {
    return pass->name == "parse" || pass->name == "final" || listHas(flags::DisablePasses, ',', pass->name);
  });
  passes.insert(passes.begin(), passNamed("parse"));
  if (std::ranges::count(passes, "lower", &Pass::name) == 0) {
    addDefaultSteps(passes, level, firstStep("lower"), std::end(kDefaultPipeline));
  } else {
    for (std::string_view name : kClosingPasses) passes.push_back(passNamed(name));
  }
  return passes;
}

bool canBeDisabled(const Pass& pass) { return pass.name != "parse" && pass.name != "lower" && pass.name != "final"; }

// Makes a problem with a flag's value into a whole sentence, by putting the flag's name before it.
template <typename T>
Checked<T> blameFlag(std::string_view flag, Checked<T> result) {
  if (result) return result;
  return Problem{fmt::format("-XX:{} {}", flag, result.error().message)};
}

// Does what follows each pass: prints the graph, verifies it and passes it to the trace, as the flags ask.
void show(const Graph& graph, const Pass& pass) {
  auto describe = [&] {
    return fmt::format("{} at level {} after {}", graph.classes.nameOf(graph.method), graph.level, pass.name);
  };
  if (graph.isWatched && (listHas(flags::PrintIR, ',', pass.name) || listHas(flags::PrintIR, ',', "all"))) {
    printText(fmt::format("; {}\n{}{}\n", describe(), declarationsFor(graph), toText(graph)));
  }
  if (Checked<> valid = flags::VerifyIR ? verify(graph) : Checked<>(); !valid) {
    fatal(fmt::format("{}\ninvalid IR in {}: {}", toText(graph), describe(), valid.error().message));
  }
  if (graph.trace == nullptr) return;
  graph.trace->current = kNoPosition;
  if (graph.trace->afterPass) graph.trace->afterPass(graph, pass.name);
}

}  // namespace

std::span<const Pass> allPasses() { return kPasses; }

Checked<PassList> readPassList(std::string_view names, int level) {
  MOKA_TRY(checkNames(names, "default," + namesOfAllPasses()));
  PassList passes;
  while (!names.empty()) {
    if (std::string_view name = takeUntil(names, ','); name != "default") {
      passes.push_back(passNamed(name));
    } else {
      addDefaultSteps(passes, level, firstStep("parse") + 1, firstStep("lower"));
    }
  }
  MOKA_TRY(checkOrder(passes));
  return passes;
}

Checked<> configurePipelines() {
  if (!flags::PrintIR.empty()) {
    MOKA_TRY(blameFlag("PrintIR", checkNames(flags::PrintIR, "all," + namesOfAllPasses())));
  }
  if (!flags::DisablePasses.empty()) {
    MOKA_TRY(blameFlag("DisablePasses", checkNames(flags::DisablePasses, namesOfPasses(canBeDisabled))));
  }
  for (int level = 1; level < kLevelCount; level++) {
    if (tierAt(level).optimizes && !flags::Passes.empty()) {
      PassList chosen = MOKA_TRY(blameFlag("Passes", readPassList(flags::Passes, level)));
      MOKA_TRY(blameFlag("Passes", checkStages(chosen)));
      pipelines[level] = completed(chosen, level);
    } else {
      pipelines[level].clear();  // An earlier, failed attempt to create the VM may have filled it.
      addDefaultSteps(pipelines[level], level, std::begin(kDefaultPipeline), std::end(kDefaultPipeline));
    }
  }
  return {};
}

void optimize(Graph& graph, bool isWatched) {
  graph.isWatched = isWatched;
  for (const Pass* pass : pipelines[graph.level]) {
    int64_t start = flags::CITime ? log::uptimeNanos() : 0;
    crashContext.pass = pass->name;
    pass->run(graph);
    if (flags::CITime) passNanos[pass - kPasses] += log::uptimeNanos() - start;
    show(graph, *pass);
    limits::checkTime();
  }
  if (!flags::VerifyIR || !graph.lowered) return;
  if (Checked<> valid = verifyForBackEnd(graph); !valid) {
    fatal(fmt::format("{}\ninvalid IR in {}: {}", toText(graph), graph.classes.nameOf(graph.method),
                      valid.error().message));
  }
}

void printPassTimes() {
  for (size_t i = 0; i < std::size(kPasses); i++) {
    if (passNanos[i] != 0) printText(fmt::format("  pass {:<14} {:9.1f} ms\n", kPasses[i].name, passNanos[i] / 1e6));
  }
}

}  // namespace moka::jit
