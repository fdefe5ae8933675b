// Parses a command's line, runs the command, and gives help.
#include "runtime/service/commands/command.h"

#include <algorithm>
#include <charconv>
#include <optional>

#include "runtime/base/flag_options.h"
#include "runtime/base/text.h"
#include "runtime/service/commands/java_access.h"
#include "runtime/thread/thread.h"

namespace moka::commands {
namespace {

std::optional<int64_t> parseInteger(std::string_view text) {
  int64_t number = 0;
  auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

std::optional<int64_t> parseNanos(std::string_view text) {
  constexpr int64_t kSecond = 1'000'000'000;
  constexpr std::pair<std::string_view, int64_t> kUnits[] = {
      {"ns", 1},           {"us", 1000},          {"ms", 1'000'000},      {"s", kSecond},
      {"m", 60 * kSecond}, {"h", 3600 * kSecond}, {"d", 86'400 * kSecond}};
  if (text == "0") return 0;
  for (auto [unit, nanosEach] : kUnits) {
    if (!text.ends_with(unit)) continue;
    int64_t count = parseInteger(text.substr(0, text.size() - unit.size())).value_or(-1);
    return count >= 0 && count <= INT64_MAX / nanosEach ? std::optional(count * nanosEach) : std::nullopt;
  }
  return std::nullopt;
}

std::optional<int64_t> parseBoolean(const std::string& text) {
  if (strcasecmp(text.c_str(), "true") == 0) return 1;
  return strcasecmp(text.c_str(), "false") == 0 ? std::optional(0) : std::nullopt;
}

Checked<Invocation::Value> parseValue(const Parameter& parameter, const std::string& text) {
  constexpr const char* kExpectations[] = {"true or false", "a whole number", "a size such as 4096, 64k or 2g",
                                           "a time such as 500ms, 20s, 5m or 1h"};
  std::optional<int64_t> number = 0;
  switch (parameter.type) {
    case Type::Boolean: number = parseBoolean(text); break;
    case Type::Int: number = parseInteger(text); break;
    case Type::MemorySize: number = flags::parseSize(text); break;
    case Type::NanoTime: number = parseNanos(text); break;
    case Type::String: break;
  }
  if (number) return Invocation::Value{text, *number};
  return problem("Invalid value '{}' for {}: expected {}", text, parameter.name,
                 kExpectations[static_cast<int>(parameter.type)]);
}

// Takes one word from the start of the text. A quote at its start, or after its first '=', runs to the next like it.
Checked<std::string> takeWord(std::string_view& text, char separator) {
  std::string word;
  while (!text.empty() && text[0] != separator) {
    char next = text[0];
    text.remove_prefix(1);
    bool startsValue = word.empty() || word.find('=') == word.size() - 1;
    if (!startsValue || (next != '"' && next != '\'')) {
      word += next;
    } else if (text.find(next) != text.npos) {
      word += takeUntil(text, next);
    } else {
      return problem("A quote is not closed: {}{}", next, text);
    }
  }
  return word;
}

// Finds the parameter that a word gives a value to, and that value.
Checked<std::pair<const Parameter*, std::string>> matchWord(const Command& command, const std::string& word,
                                                            const Invocation::Values& given) {
  std::string_view value = word;
  std::string_view name = takeUntil(value, '=');
  bool hasValue = name.size() < word.size();
  for (const Parameter& parameter : command.parameters) {
    if (name != parameter.name || (!parameter.isOption && !hasValue)) continue;
    if (given.contains(name)) return problem("The argument '{}' is given twice.", name);
    if (!hasValue && parameter.type != Type::Boolean) return problem("The argument '{}' needs a value.", name);
    return std::pair(&parameter, std::string(hasValue ? value : "true"));
  }
  bool looksLikeOption = word.size() > 1 && word[0] == '-' && std::isalpha(static_cast<unsigned char>(word[1])) != 0;
  for (const Parameter& parameter : command.parameters) {
    if (!looksLikeOption && !parameter.isOption && !given.contains(parameter.name)) return std::pair(&parameter, word);
  }
  return problem("Unknown argument '{}' in diagnostic command.", name);
}

void printParameters(Invocation& call, const Command& command, bool ofOptions, std::string_view heading) {
  for (const Parameter& parameter : command.parameters) {
    if (parameter.isOption != ofOptions) continue;
    call.print("{}\t{} : {}{} ({}, {})\n", std::exchange(heading, ""), parameter.name,
               parameter.isMandatory ? "" : "[optional] ", parameter.description, nameOf(parameter.type),
               parameter.byDefault != nullptr ? parameter.byDefault : "no default value");
  }
}

void printHelpOn(Invocation& call, const Command& command) {
  call.print("{}\n{}\n\nImpact: {}\n\nSyntax : {}", command.name, command.description, command.impact, command.name);
  if (std::ranges::any_of(command.parameters, &Parameter::isOption)) call.print(" [options]");
  for (const Parameter& parameter : command.parameters) {
    if (!parameter.isOption) call.print(fmt::runtime(parameter.isMandatory ? " <{}>" : " [<{}>]"), parameter.name);
  }
  call.print("\n");
  printParameters(call, command, false, "\nArguments:\n");
  printParameters(call, command, true, "\nOptions: (write each as NAME or NAME=VALUE)\n");
}

Checked<> help(Invocation& call) {
  if (call.has("command name")) {
    const Command* command = table().find(call.text("command name"), call.isFromBean);
    if (command == nullptr) return problem("Unknown diagnostic command: {}", call.text("command name"));
    printHelpOn(call, *command);
    return {};
  }
  if (!call.isOn("-all")) call.print("The following commands are available:\n");
  for (const Command* command : table().all(call.isFromBean)) {
    call.print("{}\n", command->name);
    if (call.isOn("-all")) call.print("\t{}\n\n", command->description);
  }
  if (!call.isOn("-all")) call.print("\nUse 'help <command>' to learn more about one.\n");
  return {};
}

Table filledTable() {
  Table filled;
  filled.add({.name = "help",
              .description = "List the commands, or describe one.",
              .run = help,
              .parameters = {option("-all", Type::Boolean, "Say what each command does", "false"),
                             optionalArgument("command name", Type::String, "The command to describe")}});
  tableIsBeingFilled.announce(filled);
  return filled;
}

}  // namespace

const Command* Table::find(std::string_view name, bool isFromBean) const {
  auto found = commands_.find(name);
  return found != commands_.end() && (found->second.isForBean || !isFromBean) ? &found->second : nullptr;
}

std::vector<const Command*> Table::all(bool isFromBean) const {
  std::vector<const Command*> allowed;
  for (const auto& [name, command] : commands_) {
    if (command.isForBean || !isFromBean) allowed.push_back(&command);
  }
  return allowed;
}

const Table& table() {
  static const Table instance = filledTable();
  return instance;
}

const char* nameOf(Type type) {
  constexpr const char* kNames[] = {"BOOLEAN", "INT", "MEMORY SIZE", "NANOTIME", "STRING"};
  return kNames[static_cast<int>(type)];
}

Checked<Invocation::Values> parseParameters(const Command& command, std::string_view text, char separator) {
  Invocation::Values values;
  while (text.find_first_not_of(separator) != text.npos) {
    text.remove_prefix(text.find_first_not_of(separator));
    std::string word = MOKA_TRY(takeWord(text, separator));
    auto [parameter, value] = MOKA_TRY(matchWord(command, word, values));
    Invocation::Value parsed = MOKA_TRY(parseValue(*parameter, value));
    values[parameter->name] = parsed;
  }
  for (const Parameter& parameter : command.parameters) {
    if (values.contains(parameter.name)) continue;
    if (parameter.isMandatory) return problem("The argument '{}' is mandatory.", parameter.name);
    if (parameter.byDefault == nullptr) continue;
    Invocation::Value parsed = MOKA_TRY(parseValue(parameter, parameter.byDefault));
    values[parameter.name] = parsed;
  }
  return values;
}

Checked<> execute(Thread& self, std::string_view line, bool isFromBean, std::string& output) {
  line.remove_prefix(std::min(line.find_first_not_of(' '), line.size()));
  if (line.empty() || line.starts_with('#')) return {};
  std::string_view name = takeUntil(line, ' ');
  const Command* command = table().find(name, isFromBean);
  if (command == nullptr) return problem("Unknown diagnostic command: {}", name);

  if (command->runsJava) MOKA_TRY(checkMayRunJava(self));
  HandleScope scope(self);
  Invocation call(self, isFromBean, MOKA_TRY(parseParameters(*command, line)));
  Checked<> done = command->run(call);
  output += call.output;
  if (!done && self.hasException()) return done;
  if (!done) output += done.error().message + "\n";
  return {};
}

}  // namespace moka::commands
