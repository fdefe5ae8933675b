// The table of diagnostic commands, which serves both jcmd and the DiagnosticCommand bean. Any file may add its own:
//
//   Checked<> printUptime(Invocation& call) {
//     if (call.isOn("-date")) ...
//     call.print("{:.3f} s\n", seconds);
//     return {};
//   }
//   const Subscription kCommands(tableIsBeingFilled, [](Table& table) {
//     table.add({.name = "VM.uptime",
//                .description = "Print how long the VM has run.",
//                .run = printUptime,
//                .parameters = {option("-date", Type::Boolean, "Put the date first", "false")}});
//   });
//
// Parsing, the checks of the values, `help` and the bean's description all come from the entry. A command runs on a
// thread that is Running, inside a HandleScope. Several commands may run at once.
#pragma once

#include <fmt/core.h>

#include <map>
#include <string>
#include <vector>

#include "runtime/base/event.h"
#include "runtime/base/problem.h"

namespace moka {
class Thread;
}

namespace moka::commands {

enum class Type : uint8_t {
  Boolean,     // true or false. The option's name alone means true.
  Int,         // A whole number, which may be negative.
  MemorySize,  // Bytes, perhaps with k, m, g or t.
  NanoTime,    // A whole number with ns, us, ms, s, m, h or d, or else 0.
  String,
};

struct Parameter {
  const char* name;
  Type type;
  const char* description;
  const char* byDefault;  // Written as a user would. Null if there is none.
  bool isOption;          // An option is written NAME=VALUE, anywhere. The others are known by their order.
  bool isMandatory;
};

constexpr Parameter option(const char* name, Type type, const char* description, const char* byDefault = nullptr) {
  return {name, type, description, byDefault, true, false};
}
constexpr Parameter argument(const char* name, Type type, const char* description) {
  return {name, type, description, nullptr, false, true};
}
constexpr Parameter optionalArgument(const char* name, Type type, const char* description) {
  return {name, type, description, nullptr, false, false};
}

// One run of a command: the values of its parameters, and the text that it prints.
class Invocation {
 public:
  struct Value {
    std::string text;
    int64_t number = 0;  // For any type but String. It is 0 or 1 for a Boolean, and nanoseconds for a NanoTime.
  };
  using Values = std::map<std::string, Value, std::less<>>;

  Invocation(Thread& self, bool isFromBean, Values values)
      : self(self), isFromBean(isFromBean), values_(std::move(values)) {}

  // Whether the parameter was given, or has a default. If not, it reads as empty, zero or false.
  bool has(std::string_view name) const { return values_.contains(name); }
  std::string text(std::string_view name) const { return has(name) ? values_.find(name)->second.text : ""; }
  int64_t number(std::string_view name) const { return has(name) ? values_.find(name)->second.number : 0; }
  bool isOn(std::string_view name) const { return number(name) != 0; }

  template <typename... Args>
  void print(fmt::format_string<Args...> format, Args&&... args) {
    output += fmt::format(format, std::forward<Args>(args)...);
  }

  Thread& self;
  const bool isFromBean;
  std::string output;

 private:
  Values values_;
};

// What the bean's caller must be allowed under a security manager: the ManagementPermission "monitor" or "control", or
// to read every system property.
enum class Permission : uint8_t { Monitor, Control, ReadProperties };

struct Command {
  const char* name;
  const char* description;
  // A Problem is printed as the end of the output, unless a Java exception is pending, which then reaches the user.
  Checked<> (*run)(Invocation& call);
  std::vector<Parameter> parameters{};
  const char* impact = "Low";  // "Low", "Medium" or "High", perhaps followed by a colon and the reason.
  Permission permission = Permission::Monitor;
  bool isForBean = true;  // If not, only a tool that has attached may run it.
  bool runsJava =
      false;  // It runs Java code or allocates, which it cannot if the heap was full when the tool attached.
};

class Table {
 public:
  void add(Command command) { commands_.emplace(command.name, std::move(command)); }

  // Null if there is none that this caller may run.
  const Command* find(std::string_view name, bool isFromBean) const;
  // Those that this caller may run, sorted by name.
  std::vector<const Command*> all(bool isFromBean) const;

 private:
  std::map<std::string_view, Command> commands_;
};

// The table is about to be used for the first time. So a program that runs no command pays nothing for it.
inline constinit Event<Table&> tableIsBeingFilled;

const Table& table();

// Parses the parameters of a line such as `GC.heap_dump -all "my dump.hprof"`: all that follows the command's name.
// Words are parted by `separator`, and a value that holds one is written in quotes. The defaults are filled in.
Checked<Invocation::Values> parseParameters(const Command& command, std::string_view text, char separator = ' ');

// Runs one line, and appends what it prints to `output`. It fails if the line cannot be run, or Java code throws. A
// command that cannot do its work only says so, because scripts and JMX clients expect that of HotSpot.
Checked<> execute(Thread& self, std::string_view line, bool isFromBean, std::string& output);

// The name that `help` and the bean give a type, such as "MEMORY SIZE".
const char* nameOf(Type type);

// For a command's calls of Java code, as in MOKA_TRY(orProblem(callStatic(...))). The exception stays pending.
template <typename T>
Checked<T> orProblem(Result<T> result) {
  if (!result) return Problem{"an exception was thrown"};
  if constexpr (std::is_void_v<T>) {
    return {};
  } else {
    return std::move(result).take();
  }
}

}  // namespace moka::commands
