// -XX:CompileCommand: what the user says about compiling particular methods. Constant once the VM runs.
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

// The commands that were accepted, but will not be obeyed.
const std::vector<std::string>& unheeded();

// Undoes every add().
void reset();

// A line for each command, unless one of them was "quiet".
std::string echo();

// By "exclude", or by a "compileonly" that leaves it out.
bool isExcluded(const Method& method);
// Inline or DontInline, whichever matched last.
bool forcesInlining(const Method& method);
bool forbidsInlining(const Method& method);
// An empty static method whose arguments must be computed all the same.
bool isBlackhole(const Method& method);

// Each does for one method what the -XX flag of its name does for all.
bool printsAssembly(const Method& method);
bool printsCompilation(const Method& method);
bool printsInlining(const Method& method);

}  // namespace compile_commands
}  // namespace moka
