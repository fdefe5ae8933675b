// The JDK home that libjvm.so was loaded from.
#pragma once

#include <string>

#include "runtime/base/result.h"

namespace moka {

// Finds the home, and checks that it is a JDK of the version that Moka needs.
Checked<std::string> findJavaHome();

// Whether the launcher was given -client.
bool isLoadedAsClient();

// If the home is an overlay whose JDK has been updated, renews it. If the process is one of the overlay's launchers,
// and so a copy of the former JDK's, the new one takes its place, and this does not return.
void followJdkUpdate(const std::string& home);

}  // namespace moka
