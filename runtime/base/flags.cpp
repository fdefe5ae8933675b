#include "runtime/base/flags.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <vector>

#include "runtime/base/descriptive_flags.h"
#include "runtime/base/flag_table.h"
#include "runtime/base/heap_flags.h"
#include "runtime/base/host.h"
#include "runtime/base/process_flags.h"
#include "runtime/base/text.h"
#include "runtime/base/threshold_flags.h"
#include "runtime/base/workbench_flags.h"

namespace moka::flags {
namespace {

#define X(type, name, value, help) {#name, &name, help},
#define COLLECTOR(name, factory, help) {#name, &name, help},
#define FIXED(type, name, value, help) {#name, &name, help, Flag::Role::Fixed},
#define RECORDED(type, name, value, help) {#name, &name, help, Flag::Role::Recorded},
// clang-format off
Flag table[] = {
    MOKA_FLAGS(X)
    MOKA_THRESHOLD_FLAGS(X)
    MOKA_COLLECTORS(COLLECTOR)
    MOKA_HEAP_FLAGS(X)
    MOKA_PROCESS_FLAGS(X)
    MOKA_WORKBENCH_FLAGS(X)
    MOKA_FIXED_FLAGS(FIXED)
    MOKA_RECORDED_FLAGS(RECORDED)
};
// clang-format on
#undef RECORDED
#undef FIXED
#undef COLLECTOR
#undef X

constexpr std::string_view kManageable =
    "PrintClassHistogram PrintConcurrentLocks ShowCodeDetailsInExceptionMessages HeapDumpOnOutOfMemoryError "
    "HeapDumpBeforeFullGC HeapDumpAfterFullGC HeapDumpPath HeapDumpGzipLevel MinHeapFreeRatio MaxHeapFreeRatio "
    "SoftMaxHeapSize G1PeriodicGCInterval G1PeriodicGCSystemLoadThreshold";

// In the order of Origin, and then of Value. Programs parse these words, so they are HotSpot's.
constexpr const char* kOriginNames[] = {"default", "command line", "management", "ergonomic"};
constexpr const char* kTypeNames[] = {"bool", "intx", "size_t", "double", "ccstr"};
constexpr const char* kExpectations[] = {"", "a whole number that is not negative", "a size such as 4096, 64k or 2g",
                                         "a number that is not negative", ""};

template <typename Number, typename... Base>
bool parseNumber(std::string_view text, Number& number, Base... base) {
  auto [end, error] = std::from_chars(text.begin(), text.end(), number, base...);
  return error == std::errc() && end == text.end();
}

bool parse(std::string_view text, Bool& value) {
  value = text == "+";
  return true;
}
bool parse(std::string_view text, Int& value) {
  size_t size = 0;
  if (!parseSize(text, size)) return false;
  value = static_cast<Int>(size);
  return true;
}
bool parse(std::string_view text, Size& value) {
  if (text != std::to_string(SIZE_MAX)) return parseSize(text, value);
  value = INT64_MAX;  // HotSpot prints the greatest size for "no limit", and launchers pass on what it prints.
  return true;
}
bool parse(std::string_view text, Double& value) {
  return parseNumber(text, value) && std::isfinite(value) && value >= 0;
}
bool parse(std::string_view text, String& value) {
  value = strndup(text.data(), text.size());  // Never freed: threads read flags until the process ends.
  return true;
}

template <typename... Args>
Outcome invalid(fmt::format_string<Args...> format, Args&&... args) {
  return {Outcome::Invalid, fmt::format(format, std::forward<Args>(args)...)};
}

std::string textOf(const Value& value) {
  if (const Double* fraction = std::get_if<Double>(&value)) return fmt::format("{:f}", *fraction);
  return std::visit([](auto plain) { return fmt::format("{}", plain); }, value);
}

}  // namespace

Value Flag::value() const {
  return std::visit([](auto* at) { return Value(*at); }, variable);
}

void Flag::assign(Value newValue) const {
  std::visit([&]<typename T>(T* at) { *at = std::get<T>(newValue); }, variable);
}

Origin Flag::origin() const { return setBy == Origin::Default && value() != byDefault ? Origin::Ergonomic : setBy; }
bool Flag::isManageable() const { return listHas(kManageable, ' ', name); }
bool Flag::isUnheeded() const { return role == Role::Recorded ? value() != byDefault : wasOverruled; }

std::string Flag::asOption() const {
  if (Bool* const* isOn = std::get_if<Bool*>(&variable)) return fmt::format("-XX:{}{}", **isOn ? '+' : '-', name);
  return fmt::format("-XX:{}={}", name, textOf(value()));
}

std::span<Flag> all() { return table; }

Flag* find(std::string_view name) {
  Flag* flag = std::ranges::find(table, name, &Flag::name);
  return flag != std::end(table) ? flag : nullptr;
}

bool wasSet(std::string_view name) { return find(name)->setBy != Origin::Default; }

void reset() {
  for (Flag& flag : table) {
    flag.assign(flag.byDefault);
    flag.setBy = Origin::Default;
    flag.wasOverruled = false;
  }
  mode = Mode::Mixed;
  previewEnabled = false;
}

bool parseSize(std::string_view text, size_t& size) {
  size_t unit = text.empty() ? text.npos : std::string_view("kmgt").find(static_cast<char>(std::tolower(text.back())));
  int shift = unit == text.npos ? 0 : 10 * static_cast<int>(unit + 1);
  if (shift != 0) text.remove_suffix(1);
  size_t count = 0;
  bool isHex = text.starts_with("0x") || text.starts_with("0X");
  if (!(isHex ? parseNumber(text.substr(2), count, 16) : parseNumber(text, count))) return false;
  if (count > (size_t{INT64_MAX} >> shift)) return false;
  size = count << shift;
  return true;
}

Outcome set(std::string_view setting) {
  bool isSwitch = setting.starts_with('+') || setting.starts_with('-');
  std::string_view body = setting.substr(isSwitch ? 1 : 0);
  size_t equals = body.find('=');
  bool hasValue = equals != body.npos;
  std::string_view name = body.substr(0, equals);

  Flag* flag = find(name);
  if (flag == nullptr) return {Outcome::Unknown, fmt::format("Unrecognized VM option '{}'", body)};
  if (std::holds_alternative<Bool*>(flag->variable)) {
    if (!isSwitch || hasValue) {
      return invalid("Improperly specified VM option '{0}': write -XX:+{1} or -XX:-{1}", setting, name);
    }
  } else if (isSwitch || !hasValue) {
    return invalid("Improperly specified VM option '{}': write -XX:{}=VALUE", setting, name);
  }

  std::string_view text = isSwitch ? setting.substr(0, 1) : body.substr(equals + 1);
  auto assign = [&](auto* target) {
    auto value = *target;
    if (!parse(text, value)) return false;
    *target = value;
    return true;
  };
  if (!std::visit(assign, flag->variable)) {
    return invalid("Improperly specified VM option '{}': expected {}", setting, kExpectations[flag->variable.index()]);
  }
  flag->setBy = Origin::CommandLine;
  return {};
}

void printSet() {
  std::string line;
  for (const Flag& flag : table) {
    if (flag.setBy == Origin::Default && flag.name != "InitialHeapSize" && flag.name != "MaxHeapSize") continue;
    line += flag.asOption() + " ";
  }
  host::print(stdout, line + "\n");
}

void printAll() {
  std::vector<Flag> sorted(std::begin(table), std::end(table));
  std::ranges::sort(sorted, {}, &Flag::name);
  std::string text = "[Global flags]\n";
  for (const Flag& flag : sorted) {
    text += fmt::format("{:>9} {:<40} = {:<30} {:>20} {{{}}}", kTypeNames[flag.variable.index()], flag.name,
                        textOf(flag.value()), flag.isManageable() ? "{manageable}" : "{product}",
                        kOriginNames[static_cast<int>(flag.origin())]);
    text += PrintFlagsWithComments ? fmt::format(" {}\n", flag.help) : "\n";
  }
  host::print(stdout, text);
}

}  // namespace moka::flags
