// Where options come from: JAVA_TOOL_OPTIONS, the launcher and _JAVA_OPTIONS, in that order, and the files they name.
#pragma once

#include <jni.h>

#include <string>
#include <vector>

namespace moka {

// These return what is wrong, or nothing.
std::string gatherOptions(const JavaVMInitArgs& arguments, std::vector<std::string>& options);
std::string readTextFile(const std::string& path, std::string& text);

}  // namespace moka
