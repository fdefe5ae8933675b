// Gathers what the report shows, and makes the page. Any thread may add to it.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "runtime/base/result.h"

namespace moka::jit::workbench {

class PassHistory;
struct Finished;

namespace report {

// Starts to gather for the rest of the run, as -XX:Report does.
Checked<> start();
bool isGathering();

// Adds one line of the event log to the report.
void addEvent(const std::string& json);
// Adds a finished compilation. If `history` is not null, the report may also show its IR and machine code.
void addCompilation(const Finished& compilation, std::unique_ptr<PassHistory> history);

// The page for the run so far. It needs start(). The thread may be Safe.
std::string pageOfRun();
// Returns a page with the samples of the time that `wait` takes. Without start(), it gathers only meanwhile.
Checked<std::string> pageDuring(const std::function<void()>& wait);

}  // namespace report
}  // namespace moka::jit::workbench
