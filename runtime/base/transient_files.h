// Files that tell tools about this process, and so must not outlive it: its counters and its socket. They are removed
// on every way out that runs any of our code, a crash included.
#pragma once

#include <functional>
#include <string>

namespace moka::transient_files {

// Where tools look for the socket of the VM with this process id.
inline std::string socketPathOf(int process) { return "/tmp/.java_pid" + std::to_string(process); }

// Runs `create`, which makes the file at this path and returns whether it did. Once the process has begun to exit, it
// runs nothing and returns false.
bool add(const std::string& path, const std::function<bool()>& create);

void removeAll();
// The same for a signal handler. It takes no lock, and so may miss a file that is just being made.
void removeAllAfterCrash();

}  // namespace moka::transient_files
