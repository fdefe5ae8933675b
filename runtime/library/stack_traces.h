// Capturing a thread's frames, and making StackTraceElements of them.
#pragma once

#include <span>
#include <vector>

#include "runtime/base/result.h"
#include "runtime/code/frame.h"
#include "runtime/object/backtrace.h"

namespace moka::library {

bool isHiddenFrame(const Method& method);

// Appends the frames that are not hidden. A limit of zero means none. Those of another thread stay loaded until the
// caller's HandleScope ends.
void captureFrames(JavaFrames frames, size_t limit, std::vector<TraceFrame>& trace);

Result<void> fillStackTraceElement(Thread& self, Handle element, Method& method, int bci);
Result<Handle> newStackTrace(Thread& self, const std::vector<TraceFrame>& trace);

}  // namespace moka::library
