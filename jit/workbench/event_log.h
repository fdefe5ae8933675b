// Turns compilations, traps and collections into lines of JSON. They are written to -XX:EventLog, and -XX:Report draws
// its timeline from them. docs/workbench.md has the schema.
//
// Any thread may note an event, also while the world is stopped.
#pragma once

#include <string>

#include "jit/workbench/report.h"
#include "runtime/base/flags.h"
#include "runtime/base/result.h"
#include "runtime/code/compiled_method.h"

namespace moka {
struct CollectionReport;
}

namespace moka::jit::workbench {

struct Finished;

namespace event_log {

inline bool isWanted() { return !flags::EventLog.empty() || report::isGathering(); }

// Creates the file of -XX:EventLog, and writes its first line.
Checked<> open();

// Each of these records one event.
void noteCompilation(const Finished& compilation);
void noteTrap(const CompiledMethod& code, const TrapSite& trap);
void noteDeoptimization(const CompiledMethod& code, const Scope& innermost);
void noteRetirement(const CompiledMethod& code);
void noteCollection(const CollectionReport& collection);

}  // namespace event_log
}  // namespace moka::jit::workbench
