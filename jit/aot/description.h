// Turns newly compiled code into records that hold no address of this run. binding.h does the reverse.
#pragma once

#include "jit/aot/records.h"
#include "jit/frontend/compilation.h"
#include "runtime/code/compiled_method.h"

namespace moka::jit::aot {

struct Description {
  Needs needs;
  SavedCode code;  // The caller fills in its counters and its estimate.
};

// Fails, with the reason, if the code rests on something that another run could not find. `counters` are the addresses
// of the code's counters. The compilation must still have all its root slots. Reaches no safepoint.
Checked<Description> describe(const Compilation& compilation, const CompiledMethod& code,
                              std::span<const void* const> counters);

}  // namespace moka::jit::aot
