// Turns the rows of flags.h into an array of Flag, and checks values against their ranges.
#include "runtime/base/flag_table.h"

#include <algorithm>

#include "runtime/base/problem.h"

namespace moka::flags {
namespace {

// The words in which a row gives its range.
constexpr Range kAny;
constexpr Range atLeast(int64_t min) { return {min}; }
constexpr Range between(int64_t min, int64_t max) { return {min, max}; }

// These flags are mostly set through another option, such as -Xss, or in a group. So they have their own messages.
constexpr const char* kBadStackSize = "Invalid thread stack size {}k: it must be between 136k and 1g";
constexpr const char* kHeapTooSmall = "Too small maximum heap: it must be at least 2m";
constexpr const char* kBadRamShare =
    "Invalid MaxRAMPercentage, MinRAMPercentage or InitialRAMPercentage: it must be 0 to 100";

#define SECTION(title)
#define X(type, name, byDefault, range, traits, help) {#name, &name, static_cast<type>(byDefault), range, traits, help},
constinit Flag table[] = {MOKA_FLAGS(SECTION, X)};
#undef X
#undef SECTION

}  // namespace

bool Range::contains(const Value& value) const {
  auto isWithin = [&]<typename T>(T number) {
    if constexpr (std::is_same_v<T, Bool> || std::is_same_v<T, String>) {
      return true;
    } else {
      if (allowsZero && number == 0) return true;
      bool isInBounds = number >= static_cast<T>(min) && (max == kUnbounded || number <= static_cast<T>(max));
      return isInBounds && (step == 1 || static_cast<int64_t>(number) % step == 0);
    }
  };
  return std::visit(isWithin, value);
}

Value Flag::value() const {
  return std::visit([](auto* at) { return Value(*at); }, variable);
}

void Flag::assign(Value newValue) const {
  std::visit([&]<typename T>(T* at) { *at = std::get<T>(newValue); }, variable);
}

Origin Flag::origin() const { return setBy == Origin::Default && value() != byDefault ? Origin::Ergonomic : setBy; }
bool Flag::isUnheeded() const { return is(kRecorded) ? value() != byDefault : wasOverruled; }

std::string Flag::asOption() const {
  if (Bool* const* isOn = std::get_if<Bool*>(&variable)) return fmt::format("-XX:{}{}", **isOn ? '+' : '-', name);
  return fmt::format("-XX:{}={}", name, textOf(value()));
}

Checked<> Flag::checkRange(const Value& candidate) const {
  if (!range.contains(candidate)) return refusalOf(candidate);
  return {};
}

Problem Flag::refusalOf(const Value& candidate) const {
  if (range.refusal != nullptr) return problem(fmt::runtime(range.refusal), textOf(candidate));
  return problem("Invalid {}={}: it must be {}", name, textOf(candidate), describeRange());
}

std::string Flag::describeRange() const {
  bool isSize = std::holds_alternative<Size*>(variable);
  bool isInMegabytes = isSize && range.min % (1 << 20) == 0;
  auto show = [&](int64_t bound) { return isInMegabytes ? shortSize(bound) : std::to_string(bound); };
  std::string text = range.allowsZero ? "0, or " : "";
  if (range.step != 1) text += fmt::format("a multiple of {}, ", range.step);
  if (range.max == Range::kUnbounded) return text + "at least " + show(range.min);
  if (isSize) return text + fmt::format("between {} and {}", show(range.min), show(range.max));
  return text + fmt::format("{}{} to {}", range.step != 1 ? "from " : "", range.min, range.max);
}

std::span<Flag> all() { return table; }

std::vector<Section> sections() {
  // The table once more, with the title for each heading and an empty string for each flag.
#define SECTION(title) title,
#define X(...) "",
  static constexpr const char* kLines[] = {MOKA_FLAGS(SECTION, X)};
#undef X
#undef SECTION
  std::vector<Section> result;
  const Flag* next = table;
  for (std::string_view title : kLines) {
    if (title.empty()) {
      result.back().flags = {result.back().flags.data(), ++next};
    } else {
      result.push_back({title, {next, next}});
    }
  }
  return result;
}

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

std::string textOf(const Value& value) {
  if (const Double* fraction = std::get_if<Double>(&value)) return fmt::format("{:f}", *fraction);
  return std::visit([](auto plain) { return fmt::format("{}", plain); }, value);
}

std::string shortSize(Size size) {
  if (size == 0 || size % (1 << 20) != 0) return std::to_string(size);
  return size % (1 << 30) == 0 ? fmt::format("{}g", size >> 30) : fmt::format("{}m", size >> 20);
}

}  // namespace moka::flags
