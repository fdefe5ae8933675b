// Writes the workbench's output files safely, and checks at start-up that they can be written.
#pragma once

#include <string>
#include <string_view>

#include "runtime/base/result.h"

namespace moka::jit::workbench {

// These check that the file could be opened for writing, or replaced by replaceFile(). They change no file.
Checked<> checkCanWrite(std::string_view path);
Checked<> checkCanReplace(std::string_view path);
// Replaces the file's content atomically, by writing a temporary file and renaming it. Whenever the process ends, a
// reader finds either the old file or the whole new one. A device or a pipe is simply written to.
Checked<> replaceFile(std::string_view path, std::string_view content);

// Prints a warning on standard error, so that it does not mix with the program's output.
void warn(std::string_view message);

}  // namespace moka::jit::workbench
