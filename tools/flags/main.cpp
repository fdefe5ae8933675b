// Prints the text of docs/flags.md from the table in runtime/base/flags.h.
#include <fmt/core.h>

#include <string>

#include "runtime/base/flag_table.h"

namespace {

using namespace moka::flags;  // NOLINT: this file is about nothing else.

// What stands for the value of an option, in the order of the alternatives of Value.
constexpr const char* kPlaceholders[] = {"", "=N", "=SIZE", "=X", "=TEXT"};

std::string showDefault(Bool value) { return value ? "on" : "off"; }
std::string showDefault(Size value) { return shortSize(value); }
std::string showDefault(auto value) { return fmt::format("{}", value); }

// The flag's help, with the characters escaped that Markdown would take for markup.
std::string effectOf(const Flag& flag) {
  std::string text;
  for (char c : std::string_view(flag.help)) {
    if (c == '*' || c == '|') text += '\\';
    text += c;
  }
  return flag.is(kManageable) ? text + " (manageable)" : text;
}

void printSettableFlags(const Section& section) {
  fmt::print("| Flag | Default | Range | Effect |\n| --- | --- | --- | --- |\n");
  for (const Flag& flag : section.flags) {
    fmt::print("| `-XX:{}{}{}` | {} | {} | {} |\n", std::holds_alternative<Bool>(flag.byDefault) ? "±" : "", flag.name,
               kPlaceholders[flag.byDefault.index()],
               std::visit([](auto value) { return showDefault(value); }, flag.byDefault),
               flag.range.isRestricted() ? flag.describeRange() : "", effectOf(flag));
  }
}

void printFixedFlags(const Section& section) {
  fmt::print("No option changes these.\n\n| Flag | Value |\n| --- | --- |\n");
  for (const Flag& flag : section.flags) fmt::print("| `-XX:{}` | {} |\n", flag.name, effectOf(flag));
}

}  // namespace

int main() {
  fmt::print(
      "# Flags\n\n"
      "`tools/dev flags` writes this page from the table in `runtime/base/flags.h`. `-XX:+Name` turns a switch on, "
      "and\n"
      "`-XX:-Name` off. A size may end in `k`, `m`, `g` or `t`. No number may be negative, and Moka refuses to start\n"
      "with one outside its range. `HotSpotDiagnosticMXBean` can change a manageable flag while the VM runs.\n"
      "[compatibility.md](compatibility.md) has the other options, and those of HotSpot that Moka ignores or "
      "refuses.\n");
  for (const Section& section : sections()) {
    fmt::print("\n## {}\n\n", section.title);
    if (section.flags.front().is(kFixed)) {
      printFixedFlags(section);
    } else {
      printSettableFlags(section);
    }
  }
}
