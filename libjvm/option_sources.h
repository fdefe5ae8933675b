// Where options come from: JAVA_TOOL_OPTIONS, the launcher and _JAVA_OPTIONS, in that order, and the files they name.
#pragma once

#include <jni.h>

#include <string>
#include <vector>

#include "runtime/base/result.h"

namespace moka {

// All options in the order in which they apply. -XX:VMOptionsFile and -XX:Flags are replaced by what their files hold.
Checked<std::vector<std::string>> gatherOptions(const JavaVMInitArgs& arguments);

// The text of a file of options or commands, without a byte order mark, and with \n at the end of each line.
Checked<std::string> readTextFile(const std::string& path);

}  // namespace moka
