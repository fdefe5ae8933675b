// java.lang.Throwable and StackTraceElement.
#include <algorithm>

#include "runtime/base/process_flags.h"
#include "runtime/classfile/constant_pool.h"
#include "runtime/library/backtrace.h"
#include "runtime/library/bindings.h"
#include "runtime/library/library.h"
#include "runtime/library/support.h"
#include "runtime/link/modules.h"
#include "runtime/link/unloading.h"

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

  // Only a failing allocation could come back here and overwrite the buffer.
  static thread_local std::vector<TraceFrame> trace;
  trace.clear();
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

struct ElementLayout {
  Class* klass;
  int32_t declaringClassObject = requiredOffset(klass, "declaringClassObject");
  int32_t classLoaderName = requiredOffset(klass, "classLoaderName");
  int32_t moduleName = requiredOffset(klass, "moduleName");
  int32_t moduleVersion = requiredOffset(klass, "moduleVersion");
  int32_t declaringClass = requiredOffset(klass, "declaringClass");
  int32_t methodName = requiredOffset(klass, "methodName");
  int32_t fileName = requiredOffset(klass, "fileName");
  int32_t lineNumber = requiredOffset(klass, "lineNumber");
  int32_t nameOfLoader = requiredOffset(classes.ClassLoader, "name");
};

}  // namespace

bool isHiddenFrame(const Method& method) {
  return (method.has(Trait::Hidden) || method.holder->isHidden) && !flags::ShowHiddenFrames;
}

void captureFrames(JavaFrames frames, size_t limit, std::vector<TraceFrame>& trace) {
  Thread& self = *Thread::current();
  bool isOwnStack = &frames.physical().thread() == &self;
  for (bool followsHidden = false; !frames.atEnd() && (limit == 0 || trace.size() < limit); frames.next()) {
    bool isHidden = isHiddenFrame(*frames.method());
    if (!isHidden) trace.push_back({frames.method(), static_cast<uint16_t>(std::max(frames.bci(), 0)), followsHidden});
    if (!isOwnStack) keepLoaded(self, frames.method()->holder);
    followsHidden = isHidden;
  }
}

Result<void> fillStackTraceElement(Thread& self, Handle element, Method& method, int bci) {
  static const ElementLayout layout{element->klass()};
  auto set = [&](int32_t offset, Handle value) { heap::store(element.get(), offset, value.get()); };

  Class* holder = method.holder;
  Handle className = self.handle(heap::load(holder->mirror().get(), offsets.Class_name));
  if (!className) {
    className = MOKA_TRY(internString(self, holder->externalName()));
    heap::store(holder->mirror().get(), offsets.Class_name, className.get());
  }
  set(layout.declaringClassObject, holder->mirror());
  set(layout.declaringClass, className);
  set(layout.methodName, MOKA_TRY(internString(self, method.name)));
  set(layout.fileName, MOKA_TRY(attributeText(self, holder, holder->attribute("SourceFile"))));
  element->at<int32_t>(layout.lineNumber) = method.lineAt(bci);

  if (Handle loader = holder->loader->object()) {
    set(layout.classLoaderName, self.handle(heap::load(loader.get(), layout.nameOfLoader)));
  }
  const Module& module = *holder->package->module;
  if (module.isNamed()) set(layout.moduleName, MOKA_TRY(internString(self, module.name)));
  if (!module.version.empty()) set(layout.moduleVersion, MOKA_TRY(internString(self, module.version)));
  return {};
}

Result<Handle> newStackTrace(Thread& self, const std::vector<TraceFrame>& trace) {
  Class* elementClass = MOKA_TRY(bootClass(self, "java/lang/StackTraceElement"));
  Handle elements = MOKA_TRY(newArrayOf(self, elementClass, static_cast<int32_t>(trace.size())));
  int32_t index = 0;
  for (const TraceFrame& frame : trace) {
    HandleScope scope(self);
    Handle element = MOKA_TRY(newInstance(self, elementClass));
    MOKA_TRY(fillStackTraceElement(self, element, *frame.method, frame.bci));
    setElement(elements, index++, element);
  }
  return elements;
}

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
