#include "runtime/exec/debugging/exception_reports.h"

#include "runtime/bytecode/constant_pool.h"
#include "runtime/code/frame.h"
#include "runtime/exec/debugging/events.h"
#include "runtime/link/resolution.h"

namespace moka::debugging {
namespace {

// A handler whose class cannot be resolved counts as no match. The unwinder will meet that error itself.
bool catches(Thread& self, Method& method, ExceptionHandler handler, Handle exception) {
  if (handler.classIndex == 0) return true;
  Result<Class*> caught = resolveClass(self, *method.version, handler.classIndex);
  self.pendingException = nullptr;
  return caught && exception->klass()->isSubtypeOf(caught.value());
}

// It looks past native frames too, as it cannot tell whether those will catch the exception.
Catcher findCatcher(Thread& self, Handle exception) {
  for (JavaFrames frames(self); !frames.atEnd(); frames.next()) {
    Method& method = *frames.method();
    for (int i = 0; frames.hasBegun() && i < method.handlerCount; i++) {
      ExceptionHandler handler = method.handler(i);
      if (handler.start <= frames.bci() && frames.bci() < handler.end && catches(self, method, handler, exception))
        return {&method, handler.target};
    }
  }
  return {};
}

}  // namespace

void reportThrow(Thread& self) {
  if (JavaFrames(self).atEnd()) return;
  HandleScope scope(self);
  Handle exception = self.takeException();
  events::exceptionThrown.announce(self, exception, findCatcher(self, exception));
  self.pendingException = exception.get();
}

void reportCatch(Thread& self) {
  HandleScope scope(self);
  events::exceptionCaught.announce(self, self.handle(self.pendingException));
}

}  // namespace moka::debugging
