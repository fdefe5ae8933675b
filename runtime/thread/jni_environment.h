// The part of a Thread that native code sees as its JNIEnv.
#pragma once

#include <vector>

namespace moka {

class Thread;
struct Object;

struct JniEnvironment {
  const void* functions = nullptr;  // The table of JNI functions. It comes first, because that is all a JNIEnv is in C.
  Thread* thread = nullptr;
  // For each open frame of local references, the top of the thread's handles when that frame began. Local references
  // are ordinary handles.
  std::vector<Object**> localFrames;
  int criticalRegions = 0;  // How many Get...Critical calls have not been released.
};

}  // namespace moka
