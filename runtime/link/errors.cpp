// Creates and throws Java exceptions. This also defines the functions of runtime/thread/raise.h, which lower layers
// call.
#include "runtime/link/errors.h"

#include <cstdlib>

#include "runtime/base/host.h"
#include "runtime/heap/allocation.h"
#include "runtime/heap/strings.h"
#include "runtime/link/access.h"
#include "runtime/link/backtrace_capture.h"
#include "runtime/link/initialization.h"
#include "runtime/link/java_calls.h"
#include "runtime/link/loader.h"
#include "runtime/link/out_of_memory.h"
#include "runtime/object/heap.h"
#include "runtime/object/well_known.h"
#include "runtime/thread/scoped_values.h"

namespace moka {
namespace {

constexpr std::string_view kErrorNames[] = {
#define X(name, path) path,
    MOKA_ERRORS(X)
#undef X
};
std::atomic<Class*> errorClasses[std::size(kErrorNames)];

// An OutOfMemoryError made in advance, which is thrown when there is no room to make a new one. It has no stack trace.
std::atomic<Object**> reserveOutOfMemory = nullptr;

std::string_view nameOf(Error error) { return kErrorNames[static_cast<int>(error)]; }

// Prepares to create an exception, by clearing the pending one. Returns false in a QuietScope, where none may be
// created.
bool beginRaise(Thread& self, std::string_view className, std::string_view message) {
  if (self.isQuiet) return false;
  if (classes.ObjectArray == nullptr) fatal(fmt::format("{} while loading the first classes: {}", className, message));
  self.pendingException = nullptr;
  return true;
}

// Ends the process for lack of memory during start-up, when the JDK cannot yet throw an OutOfMemoryError.
[[noreturn]] void failToStart(std::string_view lack) {
  host::print(stderr,
              fmt::format("Error occurred during initialization of VM\njava.lang.OutOfMemoryError: {}\n", lack));
  if (host::abortHook != nullptr) host::abortHook();
  std::_Exit(1);
}

Thrown finishRaise(Thread& self, Result<Handle> exception) {
  return exception ? raise(self, exception.value()) : Thrown{};
}

Result<Handle> constructWithMessage(Thread& self, Class* klass, std::string_view message, Handle cause) {
  Handle text = MOKA_TRY(newString(self, message));
  Handle exception = MOKA_TRY(construct(self, klass, "(Ljava/lang/String;)V", {text}));
  if (cause) heap::store(exception.get(), offsets.Throwable_cause, cause.get());
  return exception;
}

// Creates an error without running Java code, for when the heap or the stack is exhausted.
Result<Handle> makeWithoutConstructor(Thread& self, Error error, std::string_view message, bool withTrace) {
  Class* klass = MOKA_TRY(errorClass(self, error));
  Handle exception = MOKA_TRY(newInstance(self, klass));
  if (!message.empty()) {
    Handle text = MOKA_TRY(newString(self, message));
    heap::store(exception.get(), offsets.Throwable_detailMessage, text.get());
  }
  if (withTrace) MOKA_TRY(recordBacktrace(self, exception));
  return exception;
}

}  // namespace

Result<Class*> errorClass(Thread& self, Error error) {
  std::atomic<Class*>& klass = errorClasses[static_cast<int>(error)];
  if (klass.load() == nullptr) klass = MOKA_TRY(loadClass(self, Loader::boot(), nameOf(error)));
  return klass.load();
}

bool pendingExceptionIs(Thread& self, Error error) {
  if (!self.hasException()) return false;
  Class* klass = Loader::boot().findLoaded(nameOf(error));
  return klass != nullptr && self.pendingException->klass()->isSubtypeOf(klass);
}

Thrown raise(Thread& self, Handle exception) {
  if (self.isQuiet) return {};
  self.pendingException = exception.get();
  self.debug.isExceptionReported = false;
  return {};
}

Thrown raise(Thread& self, Error error) {
  if (!beginRaise(self, nameOf(error), "")) return {};
  HandleScope scope(self);
  return finishRaise(self, construct(self, MOKA_TRY(errorClass(self, error)), "()V"));
}

Thrown raiseMessage(Thread& self, Error error, std::string_view message, Handle cause) {
  if (!beginRaise(self, nameOf(error), message)) return {};
  return raiseMessage(self, MOKA_TRY(errorClass(self, error)), message, cause);
}

Thrown raiseMessage(Thread& self, Class* exceptionClass, std::string_view message, Handle cause) {
  if (!beginRaise(self, exceptionClass->name, message)) return {};
  HandleScope scope(self);
  return finishRaise(self, constructWithMessage(self, exceptionClass, message, cause));
}

Thrown raiseWrapping(Thread& self, Error error, Handle cause) {
  if (!beginRaise(self, nameOf(error), "")) return {};
  HandleScope scope(self);
  return finishRaise(self, construct(self, MOKA_TRY(errorClass(self, error)), "(Ljava/lang/Throwable;)V", {cause}));
}

Thrown raiseOutOfMemory(Thread& self, std::string_view message) {
  if (self.isQuiet) return {};
  if (reserveOutOfMemory == nullptr) failToStart(message);
  reportOutOfMemory(message);
  forgetScopedValues(self);
  if (self.raiseDepth > 0) return raise(self, Handle(reserveOutOfMemory.load()));
  events::resourceExhausted.announce(self, message == "Java heap space" ? Resource::Heap : Resource::Other, message);
  HandleScope scope(self);
  self.raiseDepth++;
  Result<Handle> error = makeWithoutConstructor(self, Error::OutOfMemory, message, true);
  self.raiseDepth--;
  return finishRaise(self, error);
}

Thrown raiseStackOverflow(Thread& self) {
  if (!beginRaise(self, nameOf(Error::StackOverflow), "")) return {};
  forgetScopedValues(self);
  HandleScope scope(self);
  return finishRaise(self, makeWithoutConstructor(self, Error::StackOverflow, "", true));
}

Thrown raiseIndexOutOfBounds(Thread& self, int32_t index, int32_t length) {
  return raise(self, Error::ArrayIndexOutOfBounds, "Index {} out of bounds for length {}", index, length);
}

Thrown raiseClassCast(Thread& self, Class* actual, Class* expected) {
  return raise(self, Error::ClassCast, "class {} cannot be cast to class {} ({})", actual->externalName(),
               expected->externalName(), describeModules(actual, expected));
}

Thrown raiseArrayStore(Thread& self, Class* actual) {
  return raiseMessage(self, Error::ArrayStore, actual->externalName());
}

Thrown raiseDivisionByZero(Thread& self) { return raiseMessage(self, Error::Arithmetic, "/ by zero"); }

Thrown raiseNotImplemented(Thread& self, Class* receiver, Class* interface) {
  return raise(self, Error::IncompatibleClassChange, "Class {} does not implement the requested interface {}",
               receiver->externalName(), interface->externalName());
}

Result<void> prepareErrors(Thread& self) {
  HandleScope scope(self);
  for (Error error : {Error::OutOfMemory, Error::StackOverflow, Error::NullPointer, Error::ClassCast, Error::ArrayStore,
                      Error::Arithmetic, Error::ArrayIndexOutOfBounds, Error::IllegalMonitorState}) {
    MOKA_TRY(ensureInitialized(self, MOKA_TRY(errorClass(self, error))));
  }
  Handle reserve = MOKA_TRY(makeWithoutConstructor(self, Error::OutOfMemory, "Java heap space", false));
  reserveOutOfMemory = globalRoots().add(reserve.get());
  return {};
}

}  // namespace moka
