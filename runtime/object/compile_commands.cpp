// Parses compile commands into a list of rules, and matches methods against that list.
#include "runtime/object/compile_commands.h"

#include <fmt/format.h>

#include <cctype>
#include <vector>

#include "runtime/base/problem.h"
#include "runtime/base/text.h"
#include "runtime/object/method.h"

namespace moka::compile_commands {
namespace {

// In the order of Command.
constexpr std::string_view kNames[] = {"exclude", "compileonly",   "inline",           "dontinline",   "blackhole",
                                       "print",   "printassembly", "printcompilation", "printinlining"};
// HotSpot's commands for parts of its compilers that Moka's do not have.
constexpr std::string_view kUnheeded =
    "log break breakatexecute breakatcompile option help printintrinsics printnmethods printoptoassembly "
    "printdebuginfo printrelocations printdependencies printideal printideallevel igvprintlevel backgroundcompilation "
    "compilethresholdscaling controlintrinsic disableintrinsic maxnodelimit vectorize vectorizedebug repeatcompilation "
    "replayinline dumpreplay dumpinline nortmlockeliding usertmlockeliding blocklayoutbyfrequency traceoptopipelining "
    "traceoptooutput tracespilling clonemapdebug incrementalinlineforcecleanup memlimit memstat";

struct Rule {
  Command command;
  std::string holder;  // The class's name, with slashes. It and the method's name may begin or end with a star.
  std::string name;
  std::string descriptor;  // The start of the method's descriptor. If empty, it matches every overload.
};

std::vector<Rule> rules;
std::vector<std::string> unheededNames;
bool isQuiet = false;
bool hasCompileOnly = false;

bool matches(const Rule& rule, const Method& method) {
  return matchesWildcards(rule.name, method.name) && matchesWildcards(rule.holder, method.holder->name) &&
         method.descriptor.starts_with(rule.descriptor);
}

bool hasRule(Command command, const Method& method) {
  return std::ranges::any_of(rules, [&](const Rule& rule) { return rule.command == command && matches(rule, method); });
}

bool lastInliningRuleIs(Command command, const Method& method) {
  auto last = std::find_if(rules.rbegin(), rules.rend(), [&](const Rule& rule) {
    return (rule.command == Command::Inline || rule.command == Command::DontInline) && matches(rule, method);
  });
  return last != rules.rend() && last->command == command;
}

std::vector<std::string> splitWords(std::string_view line) {
  std::vector<std::string> words;
  constexpr std::string_view kSeparators = ", \t\r";
  for (size_t start; (start = line.find_first_not_of(kSeparators)) != line.npos;) {
    line.remove_prefix(start);
    line.remove_prefix(words.emplace_back(line.substr(0, line.find_first_of(kSeparators))).size());
  }
  return words;
}

Problem badPattern() {
  return {
      "expected a method such as java/lang/String.indexOf or java.lang.String::index*, with stars only at the ends of "
      "a name"};
}

// Makes a rule from the words of a method pattern: "p/C.m", "p.C::m" or "p/C m", which a descriptor may follow.
Checked<Rule> parseRule(Command command, std::span<const std::string> words) {
  Rule rule{command, "", "", ""};
  std::string text;
  for (const std::string& word : words) text += (text.empty() || word.starts_with('(') ? "" : "::") + word;
  size_t parenthesis = std::min(text.find('('), text.size());
  rule.descriptor = text.substr(parenthesis);
  text.resize(parenthesis);
  size_t colons = text.find("::");
  size_t end = colons != text.npos ? colons : text.rfind('.');
  if (end == text.npos) return badPattern();
  rule.holder = text.substr(0, end);
  rule.name = text.substr(end + (colons != text.npos ? 2 : 1));
  std::ranges::replace(rule.holder, '.', '/');
  std::ranges::replace(rule.descriptor, '.', '/');
  auto isValid = [](std::string_view part) {
    return !part.empty() && part.find('*', 1) >= part.size() - 1 && part.find(':') == part.npos;
  };
  if (!isValid(rule.holder) || !isValid(rule.name)) return badPattern();
  return rule;
}

}  // namespace

Checked<> add(std::string_view line) {
  std::vector<std::string> words = splitWords(line);
  if (words.empty() || words[0].starts_with('#')) return {};
  std::string& name = words[0];
  std::ranges::transform(name, name.begin(), [](unsigned char c) { return std::tolower(c); });
  isQuiet |= name == "quiet";
  if (name == "quiet") return {};
  if (listHas(kUnheeded, ' ', name)) {
    if (std::ranges::count(unheededNames, name) == 0) unheededNames.push_back(name);
    return {};
  }
  const std::string_view* known = std::ranges::find(kNames, name);
  if (known == std::end(kNames)) {
    return problem("'{}' is not one of {} and quiet", name, fmt::join(kNames, ", "));
  }
  if (words.back() == "false") return {};
  if (words.back() == "true") words.pop_back();
  Rule rule = MOKA_TRY(parseRule(static_cast<Command>(known - kNames), std::span(words).subspan(1)));
  hasCompileOnly |= rule.command == Command::CompileOnly;
  rules.push_back(std::move(rule));
  return {};
}

const std::vector<std::string>& unheeded() { return unheededNames; }

void reset() {
  rules.clear();
  unheededNames.clear();
  isQuiet = hasCompileOnly = false;
}

std::string describe() {
  std::string text;
  for (const Rule& rule : rules) {
    text += fmt::format("CompileCommand: {0} {1}.{2}{3} bool {0} = true\n", kNames[static_cast<int>(rule.command)],
                        rule.holder, rule.name, rule.descriptor);
  }
  return text;
}

std::string echo() { return isQuiet ? "" : describe(); }

bool isExcluded(const Method& method) {
  return hasRule(Command::Exclude, method) || (hasCompileOnly && !hasRule(Command::CompileOnly, method));
}

bool forcesInlining(const Method& method) { return lastInliningRuleIs(Command::Inline, method); }

bool forbidsInlining(const Method& method) {
  return hasRule(Command::Exclude, method) || lastInliningRuleIs(Command::DontInline, method);
}

bool isBlackhole(const Method& method) {
  return method.codeLength == 1 && method.isStatic() && !method.isSynchronized() && hasRule(Command::Blackhole, method);
}

bool printsAssembly(const Method& method) {
  return hasRule(Command::Print, method) || hasRule(Command::PrintAssembly, method);
}
bool printsCompilation(const Method& method) { return hasRule(Command::PrintCompilation, method); }
bool printsInlining(const Method& method) { return hasRule(Command::PrintInlining, method); }

}  // namespace moka::compile_commands
