#include "runtime/link/backtrace_capture.h"

#include <algorithm>

#include "runtime/base/flags.h"
#include "runtime/heap/allocation.h"

namespace moka {

bool switchesContinuation(const Method& method) {
  return method.holder == classes.Continuation && (method.name == "enterSpecial" || method.name == "doYield");
}

bool isHiddenFrame(const Method& method) {
  if (switchesContinuation(method)) return true;
  return (method.has(Trait::Hidden) || method.holder->isHidden) && !flags::ShowHiddenFrames;
}

void captureFrames(JavaFrames frames, size_t limit, std::vector<TraceFrame>& trace) {
  for (bool followsHidden = false; !frames.atEnd() && (limit == 0 || trace.size() < limit); frames.next()) {
    bool isHidden = isHiddenFrame(*frames.method());
    if (!isHidden) trace.push_back({frames.method(), static_cast<uint16_t>(std::max(frames.bci(), 0)), followsHidden});
    followsHidden = isHidden;
  }
}

Result<void> recordBacktrace(Thread& self, Handle throwable) {
  if (!flags::StackTraceInThrowable) return {};
  // Skip the Throwable's own fillInStackTrace and constructors, so that the trace begins where it was created.
  Class* klass = throwable->klass();
  JavaFrames frames = flags::ShowCarrierFrames ? JavaFrames(self) : JavaFrames::ofCurrentThread(self);
  for (std::string_view name : {std::string_view("fillInStackTrace"), std::string_view("<init>")}) {
    while (!frames.atEnd() && frames.method()->name == name && klass->isSubtypeOf(frames.method()->holder))
      frames.next();
  }

  constexpr size_t kUsualDepth = 128;
  std::vector<TraceFrame> trace;
  trace.reserve(kUsualDepth);
  captureFrames(frames, flags::MaxJavaStackTraceDepth, trace);
  auto depth = static_cast<int32_t>(trace.size());
  Handle array = MOKA_TRY(newArray(self, BasicType::Long, depth));
  std::copy_n(trace.begin(), depth, array->elements<TraceFrame>());
  heap::store(throwable.get(), offsets.Throwable_backtrace, array.get());
  throwable->at<int32_t>(offsets.Throwable_depth) = depth;
  return {};
}

}  // namespace moka
