// moka-opt: runs the optimiser's passes on IR text, or replays a compilation, without a JVM.
#include <fmt/core.h>
#include <getopt.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <optional>
#include <sstream>

#include "jit/ir/parser.h"
#include "jit/ir/printer.h"
#include "jit/ir/verifier.h"
#include "jit/opt/pipeline.h"
#include "runtime/base/flags.h"
#include "runtime/object/heap.h"
#include "tools/opt/cases.h"
#include "tools/opt/replay.h"

namespace moka::jit {
namespace {

constexpr const char* kUsage = R"(Usage: moka-opt [OPTIONS] [FILE...]
Runs passes on each graph in the files or the standard input, and prints the result. -XX:PrintIR prints such graphs.

  --passes=A,B,...  the passes, where `default` stands for those that level 3 runs before `lower`;
                    without this option, those that a line `; passes: A,B,...` of the graph names
  --print-all       print the graph after every pass
  --explain         say what becomes of each allocation
  --check           print nothing, but compare each result with the graph after the line `; expect`
  --update          write each result into its file, after the line `; expect`
  --list            list the passes

  --replay          the files are of -XX:SaveReplays: compile each again, and print the code and whether it is the VM's;
                    with --check, print nothing and fail unless it is
  --level=3|4       replay with the passes and the back end of this level
  -XX:FLAG          replay with this flag, as in -XX:+PrintLLVM or -XX:DisablePasses=hoist
)";

enum class Mode : uint8_t { Print, PrintAll, Check, Update };

struct Options {
  std::optional<std::string> passes;
  Mode mode = Mode::Print;
  bool replays = false;
  ReplayOptions replay;
};

bool hasOnlyLoweredOps(const Graph& graph) {
  return std::ranges::all_of(
      graph.blocks, [](const Block* block) { return std::ranges::all_of(block->nodes, isLowered, &Node::op); });
}

Checked<> runPasses(Graph& graph, const PassList& passes, bool printsAll) {
  for (const Pass* pass : passes) {
    if (pass->stage == Pass::Stage::Lowered && !hasOnlyLoweredOps(graph)) {
      return Problem{fmt::format("'{}' needs a lowered graph; put 'lower' before it", pass->name)};
    }
    pass->run(graph);
    if (Checked<> valid = verify(graph); !valid) {
      return Problem{fmt::format("invalid IR after {}: {}\n{}", pass->name, valid.error().message, toText(graph))};
    }
    if (printsAll) fmt::print("; after {}\n{}\n", pass->name, toText(graph));
  }
  return {};
}

// Checks the result against the graph that the case expects. Both are printed first, so the numbering of values does
// not matter.
Checked<> compare(Graph& result, const Case& test, TextOracle& oracle) {
  if (!test.expected) return Problem{fmt::format("line {}: the graph has no `; expect`", test.input.firstLine)};
  const Lines& lines = test.expectsNoChange ? test.input : *test.expected;
  Graph expected(oracle);
  MOKA_TRY(parseText(expected, lines.text, oracle, lines.firstLine));
  result.isWeighed = expected.isWeighed;  // Frequencies count only if the case gives them.
  if (toText(result) == toText(expected)) return {};
  return Problem{
      fmt::format("line {}: expected\n{}but got\n{}", test.expected->firstLine, toText(expected), toText(result))};
}

Checked<int> levelOf(const Case& test) {
  for (int level = kSimpleLevel; level < kLevelCount; level++) {
    if (test.level == std::to_string(level)) return level;
  }
  return Problem{fmt::format("line {}: the level is '{}', not one from 1 to 4", test.input.firstLine, test.level)};
}

// Runs the passes on one case, and returns the text of the resulting graph.
Checked<std::string> runCase(const Case& test, const Options& options) {
  TextOracle oracle;
  oracle.speculationsFail = test.speculationsFail;
  flags::UseBiasedLocking = test.biasesLocks;
  Graph graph(oracle);
  graph.level = MOKA_TRY(levelOf(test));
  graph.isWatched = true;
  Checked<PassList> passes = readPassList(options.passes.value_or(test.passes), graph.level);
  if (!passes) return Problem{"the list of passes " + passes.error().message};
  MOKA_TRY(parseText(graph, test.input.text, oracle, test.input.firstLine));
  graph.method = oracle.methodNamed("the graph");
  MOKA_TRY(runPasses(graph, passes.value(), options.mode == Mode::PrintAll));

  std::string result = toText(graph);
  // --update also checks a case that expects no change, so that it cannot silently accept a pass that starts to act
  // there.
  if (options.mode == Mode::Check || (options.mode == Mode::Update && test.expectsNoChange)) {
    MOKA_TRY(compare(graph, test, oracle));
  }
  if (options.mode == Mode::Print)
    fmt::print("; line {}\n{}{}\n", test.input.firstLine, declarationsFor(graph), result);
  return result;
}

// Writes a new file and renames it over the old one, so that a full disk loses nothing.
Checked<> replaceFile(const std::string& path, const std::string& text) {
  std::error_code error;
  std::filesystem::path target = std::filesystem::canonical(path, error);
  if (error) return Problem{"cannot find it: " + error.message()};
  std::filesystem::path draft = target.string() + ".new";
  std::ofstream out(draft);
  out << text;
  out.close();
  if (!out) return Problem{fmt::format("cannot write {}: {}", draft.string(), std::strerror(errno))};
  std::filesystem::rename(draft, target, error);
  if (error) return Problem{"cannot replace it: " + error.message()};
  return {};
}

// The options for IR text mean what the VM's flags do.
ReplayOptions replayOptionsOf(const Options& options) {
  ReplayOptions replay = options.replay;
  replay.onlyChecks = options.mode == Mode::Check;
  if (options.passes) replay.flags.push_back("Passes=" + *options.passes);
  if (options.mode == Mode::PrintAll) replay.flags.emplace_back("PrintIR=all");
  return replay;
}

int refuse(std::string_view problem) {
  fmt::print(stderr, "moka-opt: {}\n{}", problem, kUsage);
  return 2;
}

Checked<> runFile(const std::string& path, const Options& options) {
  if (options.mode == Mode::Update && path == "-") return Problem{"--update needs a file"};
  std::ifstream file;
  if (path != "-") file.open(path);
  std::istream& in = path == "-" ? std::cin : file;
  if (options.replays) {
    std::ostringstream text;
    if (!in || (in.peek() != EOF && !(text << in.rdbuf())) || in.bad())
      return Problem{fmt::format("cannot read it: {}", std::strerror(errno))};
    return replayCompilation(text.view(), replayOptionsOf(options));
  }
  std::vector<Case> cases = readCases(in);
  if (!in.eof()) return Problem{fmt::format("cannot read it: {}", std::strerror(errno))};

  std::string updated;
  for (const Case& test : cases) {
    if (&test != cases.data()) updated += "\n";
    bool isTrailingComment = cases.size() > 1 && &test == &cases.back() && !test.input.hasBlock;
    if (isTrailingComment) {
      updated += test.input.text;
    } else {
      std::string result = MOKA_TRY(runCase(test, options));
      updated += textOf(test, result);
    }
  }
  if (options.mode == Mode::Update) return replaceFile(path, updated);
  return {};
}

int runFiles(std::span<const std::string> paths, const Options& options) {
  heap::geometry.compressed = true;  // Lowering lays objects out as the VM does by default.
  int status = 0;
  for (const std::string& path : paths) {
    if (Checked<> result = runFile(path, options); !result) {
      fmt::print(stderr, "moka-opt: {}: {}\n", path == "-" ? "standard input" : path, result.error().message);
      status = 1;
    }
  }
  return status;
}

int run(int count, char** arguments) {
  constexpr option kOptions[] = {
      {"passes", required_argument, nullptr, 'p'}, {"print-all", no_argument, nullptr, 'a'},
      {"explain", no_argument, nullptr, 'e'},      {"check", no_argument, nullptr, 'c'},
      {"update", no_argument, nullptr, 'u'},       {"list", no_argument, nullptr, 'l'},
      {"replay", no_argument, nullptr, 'r'},       {"level", required_argument, nullptr, 'v'},
      {"help", no_argument, nullptr, 'h'},         {}};
  Options options;
  bool needsReplay = false;
  for (int letter; (letter = getopt_long(count, arguments, "hX:", kOptions, nullptr)) != -1;) {
    switch (letter) {
      case 'p': options.passes = optarg; break;
      case 'a': options.mode = Mode::PrintAll; break;
      case 'e':
        flags::PrintEscapeAnalysis = true;
        options.replay.flags.emplace_back("+PrintEscapeAnalysis");
        break;
      case 'r': options.replays = true; break;
      case 'v':
        if (std::strcmp(optarg, "3") != 0 && std::strcmp(optarg, "4") != 0) return refuse("--level must be 3 or 4");
        options.replay.level = *optarg - '0';
        needsReplay = true;
        break;
      case 'X':
        if (!std::string_view(optarg).starts_with("X:")) return refuse("a flag must begin with -XX:");
        options.replay.flags.emplace_back(optarg + 2);
        needsReplay = true;
        break;
      case 'c': options.mode = Mode::Check; break;
      case 'u': options.mode = Mode::Update; break;
      case 'l':
        for (const Pass& pass : allPasses()) fmt::print("{:<18} {}\n", pass.name, pass.help);
        return 0;
      case 'h': fmt::print("{}", kUsage); return 0;
      default: fmt::print(stderr, "{}", kUsage); return 2;
    }
  }
  if (needsReplay && !options.replays) return refuse("--level and -XX: need --replay");
  if (options.replays && options.mode == Mode::Update) return refuse("--update is not for --replay");
  std::vector<std::string> paths(arguments + optind, arguments + count);
  if (paths.empty()) paths.emplace_back("-");
  return runFiles(paths, options);
}

}  // namespace
}  // namespace moka::jit

int main(int count, char** arguments) { return moka::jit::run(count, arguments); }
