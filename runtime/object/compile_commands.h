// -XX:CompileCommand: the user's instructions on compiling, inlining and printing particular methods. The commands are
// added while the options are read, and do not change once the VM runs.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/base/result.h"

namespace moka {

struct Method;

namespace compile_commands {

enum class Command : uint8_t {
  Exclude,
  CompileOnly,
  Inline,
  DontInline,
  Blackhole,
  Print,
  PrintAssembly,
  PrintCompilation,
  PrintInlining
};

// Adds one command, written "COMMAND,PATTERN" or "COMMAND PATTERN". A blank line or a # comment adds nothing.
Checked<> add(std::string_view line);

// The names of the commands that were accepted but have no effect, because only HotSpot has them.
const std::vector<std::string>& unheeded();

// Undoes every add().
void reset();

// A line for each command.
std::string describe();
// The text that confirms the commands at start-up. It is empty if one of them was "quiet".
std::string echo();

// Whether the method must not be compiled: an "exclude" matches it, or there are "compileonly" commands and none does.
bool isExcluded(const Method& method);
// Of the "inline" and "dontinline" commands that match a method, the last one decides. "exclude" forbids inlining too.
bool forcesInlining(const Method& method);
bool forbidsInlining(const Method& method);
// Whether a "blackhole" command matches the method, which must be static and empty. Compiled code must then compute the
// arguments of a call to it, although nothing uses them. Benchmark harnesses rely on that.
bool isBlackhole(const Method& method);

// Whether a command asks, for this method, for what the -XX flag of the same name prints for all methods.
bool printsAssembly(const Method& method);
bool printsCompilation(const Method& method);
bool printsInlining(const Method& method);

}  // namespace compile_commands
}  // namespace moka
