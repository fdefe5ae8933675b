// The files that the workbench writes, and the text in them.
#pragma once

#include <string>
#include <string_view>

namespace moka::jit::workbench {

// The VM's modified UTF-8 as standard UTF-8. A lone surrogate becomes U+FFFD.
std::string standardText(std::string_view text);

// These two return why they could not, or nothing.
std::string checkCanReplace(std::string_view path);
// A reader finds the old file or the whole new one, whenever the process ends.
std::string replaceFile(std::string_view path, std::string_view content);

// On the standard error, which leaves the program's own output alone.
void warn(std::string_view message);

}  // namespace moka::jit::workbench
