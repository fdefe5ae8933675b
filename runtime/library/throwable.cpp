// java.lang.Throwable.
#include <algorithm>

#include "runtime/base/flags.h"
#include "runtime/library/bindings.h"
#include "runtime/library/library.h"
#include "runtime/library/stack_traces.h"
#include "runtime/library/support.h"

namespace moka::library {
namespace {

// Records the stack in the Throwable. If there is no memory for that, it is left without a trace, which is better than
// an OutOfMemoryError in its place.
Handle fillInStackTrace(Thread& self, Handle throwable) {
  if (!recordBacktrace(self, throwable)) self.pendingException = nullptr;
  return throwable;
}

std::vector<TraceFrame> copyOfFrames(Object* backtrace) {
  NoSafepointScope still;
  std::span<const TraceFrame> recorded = framesIn(backtrace, still);
  return {recorded.begin(), recorded.end()};
}

Result<void> describeBacktrace(Thread& self, Handle elements, Handle backtrace) {
  if (!elements) return raise(self, Error::NullPointer);
  std::vector<TraceFrame> trace = copyOfFrames(backtrace.get());
  if (static_cast<size_t>(elements->length()) != trace.size()) return raise(self, Error::IndexOutOfBounds);
  int32_t index = 0;
  for (const TraceFrame& frame : trace) {
    HandleScope scope(self);
    MOKA_TRY(fillStackTraceElement(self, getElement(self, elements, index++), *frame.method, frame.bci));
  }
  return {};
}

Result<void> describeBacktraceOf(Thread& self, Handle elements, Handle throwable) {
  if (!throwable) return raise(self, Error::NullPointer);
  return describeBacktrace(self, elements, self.handle(heap::load(throwable.get(), offsets.Throwable_backtrace)));
}

}  // namespace

std::string describeThrowable(Object* throwable) {
  constexpr int kMaxCauses = 16;  // Causes may form a cycle.
  std::string text;
  for (int causes = 0; throwable != nullptr && causes < kMaxCauses; causes++) {
    text += (causes > 0 ? "Caused by: " : "") + throwable->klass()->externalName();
    if (Object* message = heap::load(throwable, offsets.Throwable_detailMessage)) text += ": " + toUtf8(message);
    text += '\n';
    for (NoSafepointScope still; const TraceFrame& frame : backtraceOf(throwable, still)) {
      text += fmt::format("\tat {} (line {})\n", frame.method->shortName(), frame.method->lineAt(frame.bci));
    }
    Object* cause = heap::load(throwable, offsets.Throwable_cause);
    throwable = cause != throwable ? cause : nullptr;
  }
  return text;
}

void bindThrowable() {
  bindNative<fillInStackTrace>("java/lang/Throwable", "fillInStackTrace", "(I)Ljava/lang/Throwable;");
  bindNative<describeBacktraceOf>("java/lang/StackTraceElement", "initStackTraceElements",
                                  "([Ljava/lang/StackTraceElement;Ljava/lang/Throwable;)V");
  bindNative<describeBacktrace>("java/lang/StackTraceElement", "initStackTraceElements",
                                "([Ljava/lang/StackTraceElement;Ljava/lang/Object;I)V");
}

MOKA_EXPORT(JVM_FillInStackTrace, fillInStackTrace);
MOKA_EXPORT_BOUND(JVM_InitStackTraceElementArray)

}  // namespace moka::library
