// moka-opt: runs the optimiser's passes on IR text, without a JVM.
#include <fmt/core.h>
#include <getopt.h>

#include <algorithm>
#include <cstring>
#include <fstream>
#include <iostream>
#include <optional>

#include "jit/ir/parser.h"
#include "jit/ir/printer.h"
#include "jit/ir/verifier.h"
#include "jit/opt/pipeline.h"
#include "runtime/base/flags.h"

namespace moka::jit {
namespace {

constexpr const char* kUsage = R"(Usage: moka-opt [OPTIONS] [FILE]
Runs passes on each graph in FILE or the standard input, and prints the result. -XX:PrintIR prints such graphs.

  --passes=A,B,...  the passes, where `default` stands for those that level 3 runs before `lower`;
                    without this option, those that a line `; passes: A,B,...` of the graph names
  --print-all       print the graph after every pass
  --explain         say what becomes of each allocation
  --check           print nothing, but compare each result with the graph after the line `; expect`
  --list            list the passes
)";

constexpr std::string_view kPassesMark = "; passes:";
constexpr std::string_view kExpectMark = "; expect";

struct Options {
  std::optional<std::string> passes;
  bool printsAll = false;
  bool checks = false;
};

struct Text {
  std::string lines;
  int firstLine = 1;
  bool hasBlock = false;
};

// A graph with the comments and declarations before it.
struct Case {
  std::string passes;
  Text input;
  std::optional<Text> expected;
};

// A comment or a declaration at the start of a line ends the graph before it.
std::vector<Case> readCases(std::istream& in) {
  std::vector<Case> cases(1);
  Text* text = &cases[0].input;
  int number = 1;
  for (std::string line; std::getline(in, line); number++) {
    if (number == 1 && line.starts_with("\xEF\xBB\xBF")) line.erase(0, 3);
    line.erase(line.find_last_not_of(" \t\r") + 1);
    bool isHeading = line.starts_with(';') || line.starts_with("class ") || line.starts_with("field ") ||
                     line.starts_with("method ");
    if (line == kExpectMark) {
      text = &cases.back().expected.emplace(Text{"", number});
    } else if (isHeading && text->hasBlock) {
      text = &cases.emplace_back(Case{"", {"", number}, {}}).input;
    }
    if (line.starts_with(kPassesMark)) {
      cases.back().passes = line.substr(kPassesMark.size());
      std::erase(cases.back().passes, ' ');
    }
    text->hasBlock |= !isHeading && line.ends_with(':');
    text->lines += line + "\n";
  }
  if (cases.size() > 1 && !cases.back().input.hasBlock) cases.pop_back();
  return cases;
}

bool hasOnlyLoweredOps(const Graph& graph) {
  return std::ranges::all_of(
      graph.blocks, [](const Block* block) { return std::ranges::all_of(block->nodes, isLowered, &Node::op); });
}

std::string runPasses(Graph& graph, const PassList& passes, bool printsAll) {
  for (const Pass* pass : passes) {
    if (pass->name == "lower") return "'lower' needs a running VM; -XX:PrintIR=lower prints lowered graphs";
    if (pass->stage == Pass::Stage::Lowered && !hasOnlyLoweredOps(graph)) {
      return fmt::format("'{}' needs a lowered graph, such as -XX:PrintIR=lower prints", pass->name);
    }
    pass->run(graph);
    if (std::string fault = verify(graph); !fault.empty()) {
      return fmt::format("invalid IR after {}: {}\n{}", pass->name, fault, toText(graph));
    }
    if (printsAll) fmt::print("; after {}\n{}\n", pass->name, toText(graph));
  }
  return {};
}

std::string compare(const Graph& result, const Case& test, TextOracle& oracle) {
  if (!test.expected) return fmt::format("line {}: the graph has no `; expect`", test.input.firstLine);
  Graph expected(oracle);
  std::string fault = parseText(expected, test.expected->lines, oracle, test.expected->firstLine);
  if (!fault.empty() || toText(result) == toText(expected)) return fault;
  return fmt::format("line {}: expected\n{}but got\n{}", test.expected->firstLine, toText(expected), toText(result));
}

// Returns what went wrong, or nothing.
std::string runCase(const Case& test, const Options& options) {
  PassList passes;
  std::string fault = readPassList(options.passes.value_or(test.passes), kOptimizingLevel, passes);
  if (!fault.empty()) return "the list of passes " + fault;
  TextOracle oracle;
  Graph graph(oracle);
  graph.level = kOptimizingLevel;
  graph.isWatched = true;
  fault = parseText(graph, test.input.lines, oracle, test.input.firstLine);
  if (!fault.empty()) return fault;
  graph.method = oracle.methodNamed("the graph");
  fault = runPasses(graph, passes, options.printsAll);
  if (!fault.empty()) return fault;
  if (options.checks) return compare(graph, test, oracle);
  if (!options.printsAll) fmt::print("; line {}\n{}{}\n", test.input.firstLine, declarationsFor(graph), toText(graph));
  return {};
}

int runFile(const std::string& path, const Options& options) {
  std::ifstream file;
  if (path != "-") file.open(path);
  std::istream& in = path == "-" ? std::cin : file;
  std::vector<Case> cases = readCases(in);
  if (!in.eof()) {
    fmt::print(stderr, "moka-opt: cannot read {}: {}\n", path, std::strerror(errno));
    return 1;
  }
  for (const Case& test : cases) {
    if (std::string fault = runCase(test, options); !fault.empty()) {
      fmt::print(stderr, "moka-opt: {}: {}\n", path == "-" ? "standard input" : path, fault);
      return 1;
    }
  }
  return 0;
}

int run(int count, char** arguments) {
  constexpr option kOptions[] = {{"passes", required_argument, nullptr, 'p'},
                                 {"print-all", no_argument, nullptr, 'a'},
                                 {"explain", no_argument, nullptr, 'e'},
                                 {"check", no_argument, nullptr, 'c'},
                                 {"list", no_argument, nullptr, 'l'},
                                 {"help", no_argument, nullptr, 'h'},
                                 {}};
  Options options;
  for (int letter; (letter = getopt_long(count, arguments, "h", kOptions, nullptr)) != -1;) {
    switch (letter) {
      case 'p': options.passes = optarg; break;
      case 'a': options.printsAll = true; break;
      case 'e': flags::PrintEscapeAnalysis = true; break;
      case 'c': options.checks = true; break;
      case 'l':
        for (const Pass& pass : allPasses()) fmt::print("{:<18} {}\n", pass.name, pass.help);
        return 0;
      case 'h': fmt::print("{}", kUsage); return 0;
      default: fmt::print(stderr, "{}", kUsage); return 2;
    }
  }
  if (count - optind <= 1) return runFile(optind < count ? arguments[optind] : "-", options);
  fmt::print(stderr, "moka-opt: give at most one file\n{}", kUsage);
  return 2;
}

}  // namespace
}  // namespace moka::jit

int main(int count, char** arguments) { return moka::jit::run(count, arguments); }
