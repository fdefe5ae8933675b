// Records a thread's Java frames, for a Throwable or a thread dump.
#pragma once

#include <vector>

#include "runtime/base/result.h"
#include "runtime/code/frame.h"
#include "runtime/object/backtrace.h"

namespace moka {

// Whether stack traces leave out this method's frames, as they do those of lambdas and method handles.
bool isHiddenFrame(const Method& method);
// Whether it is one of the two native methods that enter and leave a continuation, which no option reveals.
bool switchesContinuation(const Method& method);

// Appends the frames that are not hidden, until the trace has `limit` of them. Zero means no limit.
void captureFrames(JavaFrames frames, size_t limit, std::vector<TraceFrame>& trace);

// Stores the calling thread's frames in the Throwable. Fails if the heap has no room for them.
Result<void> recordBacktrace(Thread& self, Handle throwable);

}  // namespace moka
