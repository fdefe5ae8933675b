// -XX:StartFlightRecording, which takes the options of the command JFR.start. The commands register themselves.
#pragma once

#include <string_view>

#include "runtime/base/result.h"

namespace moka {
class Thread;
}

namespace moka::recorder {

// Checks a list of options that commas separate, and notes the recording for startStartupRecordings().
Checked<> addStartupRecording(std::string_view options);
void forgetStartupRecordings();

// Call it once the JDK has started.
Checked<> startStartupRecordings(Thread& self);

}  // namespace moka::recorder
