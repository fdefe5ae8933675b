// Joins the samples with the compilers' decisions, into the tables of the whole run. The page then need not read the
// decisions of thousands of compilations in order to open.
#pragma once

#include "jit/workbench/page_json.h"
#include "jit/workbench/report_data.h"

namespace moka::jit::workbench::report {

// Has `tree`, `labels`, `allocations`, `calls` and `loops`. page/run.js names their columns.
Json findingsOf(const Data& data);

}  // namespace moka::jit::workbench::report
