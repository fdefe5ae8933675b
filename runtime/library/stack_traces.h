// Capturing a thread's frames, and making StackTraceElements of them.
#pragma once

#include <span>
#include <vector>

#include "runtime/base/result.h"
#include "runtime/code/frame.h"
#include "runtime/object/backtrace.h"
#include "runtime/object/root_scope.h"

namespace moka::library {

bool isHiddenFrame(const Method& method);

// Appends the frames that are not hidden. A limit of zero means none.
void captureFrames(JavaFrames frames, size_t limit, std::vector<TraceFrame>& trace);
// The same for a stopped thread, which may leave those methods: `roots` keeps them loaded.
std::vector<TraceFrame> captureFramesOf(Thread& thread, size_t limit, RootScope& roots);

Result<void> fillStackTraceElement(Thread& self, Handle element, Method& method, int bci);
Result<Handle> newStackTrace(Thread& self, const std::vector<TraceFrame>& trace);

}  // namespace moka::library
