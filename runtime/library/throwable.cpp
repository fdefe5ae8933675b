// java.lang.Throwable.
#include <algorithm>

#include "runtime/base/flags.h"
#include "runtime/library/bindings.h"
#include "runtime/library/library.h"
#include "runtime/library/stack_traces.h"
#include "runtime/library/support.h"

namespace moka::library {
namespace {

Result<void> recordBacktrace(Thread& self, Handle throwable) {
  if (!flags::StackTraceInThrowable) return {};
  // The trace begins where the Throwable was made, not in its own methods.
  Class* klass = throwable->klass();
  JavaFrames frames(self);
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

// An exception without a trace is better than an OutOfMemoryError in its place.
Handle fillInStackTrace(Thread& self, Handle throwable) {
  if (!recordBacktrace(self, throwable)) self.pendingException = nullptr;
  return throwable;
}

Result<void> initStackTraceElements(Thread& self, Handle elements, Handle throwable) {
  if (!elements || !throwable) return raise(self, Error::NullPointer);
  std::span<const TraceFrame> recorded = backtraceOf(throwable.get());
  std::vector<TraceFrame> trace(recorded.begin(), recorded.end());
  if (static_cast<size_t>(elements->length()) != trace.size()) return raise(self, Error::IndexOutOfBounds);
  int32_t index = 0;
  for (const TraceFrame& frame : trace) {
    HandleScope scope(self);
    MOKA_TRY(fillStackTraceElement(self, getElement(self, elements, index++), *frame.method, frame.bci));
  }
  return {};
}

}  // namespace

std::string describeThrowable(Object* throwable) {
  constexpr int kMaxCauses = 16;  // Causes may form a cycle.
  std::string text;
  for (int causes = 0; throwable != nullptr && causes < kMaxCauses; causes++) {
    text += (causes > 0 ? "Caused by: " : "") + throwable->klass()->externalName();
    if (Object* message = heap::load(throwable, offsets.Throwable_detailMessage)) text += ": " + toUtf8(message);
    text += '\n';
    for (const TraceFrame& frame : backtraceOf(throwable)) {
      text += fmt::format("\tat {} (line {})\n", frame.method->shortName(), frame.method->lineAt(frame.bci));
    }
    Object* cause = heap::load(throwable, offsets.Throwable_cause);
    throwable = cause != throwable ? cause : nullptr;
  }
  return text;
}

void bindThrowable() {
  fillInStackTraceHook = recordBacktrace;
  bindNative<fillInStackTrace>("java/lang/Throwable", "fillInStackTrace", "(I)Ljava/lang/Throwable;");
}

MOKA_EXPORT(JVM_FillInStackTrace, fillInStackTrace);
MOKA_EXPORT(JVM_InitStackTraceElementArray, initStackTraceElements);

}  // namespace moka::library
