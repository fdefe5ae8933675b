// The JDK home that libjvm.so was loaded from.
#pragma once

#include <string>

namespace moka {

// Empty if there is none.
std::string findJavaHome();

// Returns why the home does not suit Moka, or nothing.
std::string checkJdk(const std::string& home);

// Whether the launcher was given -client.
bool isLoadedAsClient();

// If the home is an overlay whose JDK has been updated, renews it. If the process is one of the overlay's launchers,
// and so a copy of the former JDK's, the new one takes its place, and this does not return.
void followJdkUpdate(const std::string& home);

}  // namespace moka
