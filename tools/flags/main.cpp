// Prints docs/flags.md from the tables of flags.
#include <fmt/core.h>

#include <string>

#include "runtime/base/descriptive_flags.h"
#include "runtime/base/heap_flags.h"
#include "runtime/base/process_flags.h"
#include "runtime/base/threshold_flags.h"
#include "runtime/base/workbench_flags.h"

namespace {

using namespace moka::flags;  // NOLINT: the flags and their types.

void printRow(std::string_view option, std::string_view byDefault, std::string_view help) {
  std::string escaped;
  for (char c : help) escaped += c == '*' || c == '|' ? std::string{'\\', c} : std::string{c};
  fmt::print("| `-XX:{}` | {} | {} |\n", option, byDefault, escaped);
}

void print(const std::string& name, Bool value, const char* help) { printRow("±" + name, value ? "on" : "off", help); }
void print(const std::string& name, Int value, const char* help) { printRow(name + "=N", std::to_string(value), help); }
void print(const std::string& name, Double value, const char* help) {
  printRow(name + "=X", fmt::format("{}", value), help);
}
void print(const std::string& name, String value, const char* help) { printRow(name + "=TEXT", value, help); }
void print(const std::string& name, Size value, const char* help) {
  bool isMegabytes = value != 0 && value % (1 << 20) == 0;
  printRow(name + "=SIZE", isMegabytes ? fmt::format("{}m", value >> 20) : std::to_string(value), help);
}

void beginTable(std::string_view title) {
  fmt::print("\n## {}\n\n| Flag | Default | Effect |\n| --- | --- | --- |\n", title);
}

}  // namespace

int main() {
  fmt::print(
      "# Flags\n\n"
      "`tools/dev flags` writes this page from the tables in `runtime/base`. `-XX:+Name` turns a switch on, and\n"
      "`-XX:-Name` off. A size may end in `k`, `m`, `g` or `t`. [compatibility.md](compatibility.md) has the other "
      "options,\n"
      "and those of HotSpot that Moka ignores or refuses.\n");
#define X(type, name, value, help) print(#name, name, help);
#define COLLECTOR(name, factory, help) print(#name, name, help);
  beginTable("The runtime, the heap and the compilers");
  MOKA_FLAGS(X)
  MOKA_THRESHOLD_FLAGS(X)
  beginTable("Collectors and object layout");
  MOKA_COLLECTORS(COLLECTOR)
  MOKA_HEAP_FLAGS(X)
  beginTable("The process and its classes");
  MOKA_PROCESS_FLAGS(X)
  beginTable("Experiments on the compilers");
  MOKA_WORKBENCH_FLAGS(X)
  beginTable("Flags that are only recorded");
  MOKA_RECORDED_FLAGS(X)
  fmt::print("\n## Flags that describe Moka\n\nNo option changes these.\n\n| Flag | Value |\n| --- | --- |\n");
#define FIXED(type, name, value, help) fmt::print("| `-XX:{}` | {} |\n", #name, help);
  MOKA_FIXED_FLAGS(FIXED)
}
