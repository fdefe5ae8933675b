// Gathers what -XX:Report shows, and makes the page. Any thread may add to it.
#pragma once

#include <memory>
#include <string>

namespace moka::jit::workbench {

class PassHistory;
struct Finished;

namespace report {

// A line of the event log.
void addEvent(const std::string& json);
// With a history, the compilation may get full dumps.
void addCompilation(const Finished& compilation, std::unique_ptr<PassHistory> history);

std::string finish();

}  // namespace report
}  // namespace moka::jit::workbench
