// -XX:CompileCommand: what the user says about compiling particular methods. Constant once the VM runs.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace moka {

struct Method;

namespace compile_commands {

enum class Command : uint8_t { Exclude, CompileOnly, Inline, DontInline, Blackhole };

// Takes "COMMAND,PATTERN", where a space also separates. Returns what is wrong with it, or nothing.
std::string add(std::string_view line);

// A line for each command, unless one of them was "quiet".
std::string echo();

// By "exclude", or by a "compileonly" that leaves it out.
bool isExcluded(const Method& method);
// Inline or DontInline, whichever matched last.
bool forcesInlining(const Method& method);
bool forbidsInlining(const Method& method);
// An empty static method whose arguments must be computed all the same.
bool isBlackhole(const Method& method);

}  // namespace compile_commands
}  // namespace moka
