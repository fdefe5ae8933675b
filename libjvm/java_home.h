// The JDK home that libjvm.so was loaded from.
#pragma once

#include <string>

#include "runtime/base/result.h"

namespace moka {

// Finds the home, and checks that it is a JDK of the version that Moka needs.
Checked<std::string> findJavaHome();

// Whether the launcher was given -client.
bool isLoadedAsClient();

// Makes the home anew, if it is an overlay whose JDK has been updated. If this process is one of the overlay's
// launchers, it is a copy from the former JDK. The new copy is then executed in its place, and this call does not
// return.
void followJdkUpdate(const std::string& home);

}  // namespace moka
