// Chooses which compilations keep their dumps, since those of a large program would not fit in memory or in a page.
#pragma once

#include "jit/workbench/report_data.h"

namespace moka::jit::workbench::report {

// Drops the least sampled dumps until the others take at most `mostBytes`. Returns what they then take.
size_t dropColdDumps(std::vector<CompilationData>& compilations, const Tally& tally, size_t mostBytes);

// Drops all dumps but those of the hottest methods, and of the code that allocates most. A hot method keeps its most
// sampled compilations, and also its most optimised one, which may have come too late to be sampled.
void keepHottestDumps(std::vector<CompilationData>& compilations, const Tally& tally);

}  // namespace moka::jit::workbench::report
