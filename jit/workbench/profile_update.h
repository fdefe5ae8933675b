// Saves a run's profiles into a file that may hold those of other runs, and loses none of them.
#pragma once

#include "jit/workbench/profile_file.h"

namespace moka::jit::workbench {

// Merges this run's profiles, `fresh`, into the file. A method in `fresh` replaces the file's entry for it. If the run
// began from a loaded profile, its counts already include the earlier ones, and each method also keeps the highest
// level that it has reached.
Checked<> updateProfileFile(const std::string& path, std::vector<SavedClass> fresh, bool beganFromProfile);

}  // namespace moka::jit::workbench
