// The last step for any code, whether it has just been compiled or comes from the AOT cache: making it the method's.
#pragma once

#include <memory>

#include "jit/policy/compile_queue.h"
#include "jit/policy/tier_state.h"

namespace moka::jit {

int nextCompileId();

// Whether the method, or the task's loop, already has code of the task's level or a higher one.
bool isSuperseded(const CompileTask& task);

// Takes over the code and its record, installs the code and returns it. If the task is superseded or an assumption no
// longer holds, frees the code's bytes and returns null. `code` and `record` are then still the caller's.
CompiledMethod* install(const CompileTask& task, int id, std::unique_ptr<CompiledMethod>& code,
                        std::unique_ptr<CodeRecord>& record, std::span<const Assumption> assumptions);

// The estimate for the method's latest optimised code, in this run or else in an earlier one.
CodeEstimate estimateOf(Method& method);

}  // namespace moka::jit
