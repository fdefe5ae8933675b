// Stack traces. A Throwable's backtrace is a long[] of TraceFrame, youngest first.
#pragma once

#include <span>
#include <vector>

#include "runtime/base/result.h"
#include "runtime/code/frame.h"

namespace moka::library {

struct TraceFrame {
  Low<Method> method;
  uint16_t bci;
  bool followsHidden;  // The frame before this one was left out.
};
static_assert(sizeof(TraceFrame) == sizeof(int64_t));

bool isHiddenFrame(const Method& method);

// Appends the frames that are not hidden. A limit of zero means none.
void captureFrames(JavaFrames frames, size_t limit, std::vector<TraceFrame>& trace);

// Valid until the next safepoint.
std::span<const TraceFrame> backtraceOf(Object* throwable);

Result<void> fillStackTraceElement(Thread& self, Handle element, Method& method, int bci);
Result<Handle> newStackTrace(Thread& self, const std::vector<TraceFrame>& trace);

}  // namespace moka::library
