// Capturing a thread's frames, and making StackTraceElements of them.
#pragma once

#include <span>
#include <vector>

#include "runtime/base/result.h"
#include "runtime/link/backtrace_capture.h"
#include "runtime/object/root_scope.h"

namespace moka::library {

// Returns up to `limit` frames of a stopped thread, or all for 0. The thread may leave those methods once it runs
// again, so their classes are kept loaded through `roots`.
std::vector<TraceFrame> captureFramesOf(JavaFrames frames, size_t limit, RootScope& roots);
inline std::vector<TraceFrame> captureFramesOf(Thread& thread, size_t limit, RootScope& roots) {
  return captureFramesOf(JavaFrames::ofPlatformThread(thread), limit, roots);
}

Result<void> fillStackTraceElement(Thread& self, Handle element, Method& method, int bci);
Result<Handle> newStackTrace(Thread& self, const std::vector<TraceFrame>& trace);

}  // namespace moka::library
