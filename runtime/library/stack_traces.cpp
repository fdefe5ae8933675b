#include "runtime/library/stack_traces.h"

#include <algorithm>

#include "runtime/base/flags.h"
#include "runtime/library/support.h"
#include "runtime/link/loader.h"
#include "runtime/link/modules.h"

namespace moka::library {
namespace {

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

std::vector<TraceFrame> captureFramesOf(JavaFrames frames, size_t limit, RootScope& roots) {
  std::vector<TraceFrame> trace;
  captureFrames(frames, limit, trace);
  for (const TraceFrame& frame : trace) roots.keepLoaded(*frame.method);
  return trace;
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
  set(layout.fileName, MOKA_TRY(attributeText(self, *method.version, method.version->attribute("SourceFile"))));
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

}  // namespace moka::library
