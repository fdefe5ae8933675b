// Gathers what -XX:Report shows, and makes the page. Any thread may add to it.
#pragma once

#include <memory>
#include <string>

namespace moka::jit::workbench {

class PassHistory;
struct Finished;

namespace report {

// Adds one line of the event log to the report.
void addEvent(const std::string& json);
// Adds a finished compilation. If `history` is not null, the report may also show its IR and machine code.
void addCompilation(const Finished& compilation, std::unique_ptr<PassHistory> history);

// Stops the sampler, and returns the whole HTML page.
std::string finish();

}  // namespace report
}  // namespace moka::jit::workbench
