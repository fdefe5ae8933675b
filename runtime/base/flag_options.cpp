// Parses the value of a -XX option according to its flag's type, and prints the flags in HotSpot's formats.
#include "runtime/base/flag_options.h"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <vector>

#include "runtime/base/flag_table.h"
#include "runtime/base/host.h"
#include "runtime/base/problem.h"

namespace moka::flags {
namespace {

// The first list is indexed by Origin, and the others by the alternatives of Value. Programs parse the names in the
// output of -XX:+PrintFlagsFinal, so they are HotSpot's.
constexpr const char* kOriginNames[] = {"default", "command line", "management", "ergonomic", "attach"};
constexpr const char* kTypeNames[] = {"bool", "intx", "size_t", "double", "ccstr"};
constexpr const char* kExpectations[] = {"", "a whole number that is not negative", "a size such as 4096, 64k or 2g",
                                         "a number that is not negative", ""};

// The whole text must be the number.
template <typename Number, typename... Base>
std::optional<Number> parseNumber(std::string_view text, Base... base) {
  Number number{};
  auto [end, error] = std::from_chars(text.begin(), text.end(), number, base...);
  if (error != std::errc() || end != text.end()) return std::nullopt;
  return number;
}

// Parses a value for a flag of type T. For a switch, the text is its "+" or "-".
template <typename T>
std::optional<Value> parseValue(std::string_view text) {
  if constexpr (std::is_same_v<T, Bool>) {
    return text == "+";
  } else if constexpr (std::is_same_v<T, String>) {
    return String(strndup(text.data(), text.size()));  // Never freed: threads read flags until the process ends.
  } else if constexpr (std::is_same_v<T, Double>) {
    std::optional<Double> number = parseNumber<Double>(text);
    if (!number || !std::isfinite(*number) || *number < 0) return std::nullopt;
    return *number;
  } else {
    // HotSpot prints SIZE_MAX for "no limit", and launchers pass on what it prints.
    if (std::is_same_v<T, Size> && text == std::to_string(SIZE_MAX)) return Size{INT64_MAX};
    std::optional<size_t> size = parseSize(text);
    if (!size) return std::nullopt;
    return static_cast<T>(*size);
  }
}

}  // namespace

std::optional<size_t> parseSize(std::string_view text) {
  size_t unit = text.empty() ? text.npos : std::string_view("kmgt").find(static_cast<char>(std::tolower(text.back())));
  int shift = unit == text.npos ? 0 : 10 * static_cast<int>(unit + 1);
  if (shift != 0) text.remove_suffix(1);
  bool isHex = text.starts_with("0x") || text.starts_with("0X");
  std::optional<size_t> count = isHex ? parseNumber<size_t>(text.substr(2), 16) : parseNumber<size_t>(text);
  if (!count || *count > (size_t{INT64_MAX} >> shift)) return std::nullopt;
  return *count << shift;
}

Checked<> set(std::string_view setting) {
  bool isSwitch = setting.starts_with('+') || setting.starts_with('-');
  std::string_view body = setting.substr(isSwitch ? 1 : 0);
  size_t equals = body.find('=');
  bool hasValue = equals != body.npos;
  std::string_view name = body.substr(0, equals);

  Flag* flag = find(name);
  if (flag == nullptr) return problem("Unrecognized VM option '{}'", body);
  if (std::holds_alternative<Bool*>(flag->variable)) {
    if (!isSwitch || hasValue) {
      return problem("Improperly specified VM option '{0}': write -XX:+{1} or -XX:-{1}", setting, name);
    }
  } else if (isSwitch || !hasValue) {
    return problem("Improperly specified VM option '{}': write -XX:{}=VALUE", setting, name);
  }

  std::string_view text = isSwitch ? setting.substr(0, 1) : body.substr(equals + 1);
  std::optional<Value> value =
      std::visit([&]<typename T>(T* /*variable*/) { return parseValue<T>(text); }, flag->variable);
  if (!value) {
    return problem("Improperly specified VM option '{}': expected {}", setting, kExpectations[flag->variable.index()]);
  }
  flag->assign(*value);
  flag->setBy = Origin::CommandLine;
  return {};
}

Checked<Value> parseFor(const Flag& flag, std::string_view text) {
  if (std::holds_alternative<Bool*>(flag.variable)) {
    bool isOn = text == "true" || text == "1";
    if (isOn || text == "false" || text == "0") return Value(isOn);
    return problem("Invalid {}={}: expected a boolean (1/0 or true/false)", flag.name, text);
  }
  std::optional<Value> value =
      std::visit([&]<typename T>(T* /*variable*/) { return parseValue<T>(text); }, flag.variable);
  if (!value) return problem("Invalid {}={}: expected {}", flag.name, text, kExpectations[flag.variable.index()]);
  return *value;
}

void printSet() {
  std::string line;
  for (const Flag& flag : all()) {
    if (flag.setBy == Origin::Default && flag.name != "InitialHeapSize" && flag.name != "MaxHeapSize") continue;
    line += flag.asOption() + " ";
  }
  host::print(stdout, line + "\n");
}

void printAll() { host::print(stdout, describeAll()); }

std::string describeAll() {
  std::vector<Flag> sorted(all().begin(), all().end());
  std::ranges::sort(sorted, {}, &Flag::name);
  std::string text = "[Global flags]\n";
  for (const Flag& flag : sorted) {
    text += fmt::format("{:>9} {:<40} = {:<30} {:>20} {{{}}}", kTypeNames[flag.variable.index()], flag.name,
                        textOf(flag.value()), flag.is(kManageable) ? "{manageable}" : "{product}",
                        kOriginNames[static_cast<int>(flag.origin())]);
    text += PrintFlagsWithComments ? fmt::format(" {}\n", flag.help) : "\n";
  }
  return text;
}

}  // namespace moka::flags
