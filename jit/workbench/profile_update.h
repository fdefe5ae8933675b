// Saves a run's profiles into a file that may hold those of other runs, and loses none of them.
#pragma once

#include "jit/workbench/profile_file.h"

namespace moka::jit::workbench {

// A method of `fresh` replaces the file's entry for it. If the run began from a loaded profile, its counts include the
// earlier ones, and a method also keeps the level that it had reached. Returns why the file was not written, or
// nothing.
Checked<> updateProfileFile(const std::string& path, std::vector<SavedClass> fresh, bool beganFromProfile);

}  // namespace moka::jit::workbench
