// The files that the workbench writes.
#pragma once

#include <string>
#include <string_view>

#include "runtime/base/result.h"

namespace moka::jit::workbench {

// These three return why they could not, or nothing. The checks change no file.
Checked<> checkCanWrite(std::string_view path);
Checked<> checkCanReplace(std::string_view path);
// A reader finds the old file or the whole new one, whenever the process ends.
Checked<> replaceFile(std::string_view path, std::string_view content);

// On the standard error, which leaves the program's own output alone.
void warn(std::string_view message);

}  // namespace moka::jit::workbench
