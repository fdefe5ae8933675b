// moka-opt --replay: compiles what -XX:SaveReplays has saved, through the passes and a back end.
#pragma once

#include <string>
#include <vector>

#include "runtime/base/result.h"

namespace moka::jit {

struct ReplayOptions {
  std::vector<std::string> flags;  // Each as it follows "-XX:". They come after those of the VM.
  int level = 0;                   // 0 keeps the VM's.
  bool onlyChecks = false;         // Prints nothing, and fails unless the code is the VM's.
};

// Prints the code, and whether it is the VM's.
Checked<> replayCompilation(std::string_view text, const ReplayOptions& options);

}  // namespace moka::jit
