// Prints the lines of -XX:+PrintCompilation, -XX:+PrintInlining and -XX:+PrintDeoptimization. Each function checks its
// own flag. Those for retirements, traps and deoptimisations also announce the event to compiler_events.h.
#pragma once

#include <string_view>

#include "jit/policy/compile_queue.h"

namespace moka::jit {

// Whether a flag or a CompileCommand asks to print the method's inlining decisions, or its assembly.
bool printsInlining(const Method& method);
bool printsAssembly(const Method& method);

void logCompilation(const CompileTask& task, int id, std::string_view remark);
void logInlining(const Graph& graph);
void logRetirement(const CompiledMethod& code);
void logTrap(const CompiledMethod& code, const TrapSite& trap);
void logDeoptimization(const CompiledMethod& code, const Scope& innermost);

}  // namespace moka::jit
