#include "jit/frontend/runtime_support.h"

#include "jit/frontend/frequent_throws.h"
#include "runtime/exec/runtime_calls.h"
#include "runtime/exec/virtual_blocking.h"
#include "runtime/heap/allocation.h"
#include "runtime/link/errors.h"
#include "runtime/link/initialization.h"
#include "runtime/link/site.h"

namespace moka::jit {
namespace {

template <Error kError, auto kRaise, typename... Arguments>
Thrown counted(Thread& self, Arguments... arguments) {
  countImplicitThrow(self, kError);
  return kRaise(self, arguments...);
}

Thrown raiseNullPointer(Thread& self) { return raise(self, Error::NullPointer); }
Thrown raiseNegativeSize(Thread& self, int32_t length) { return raise(self, Error::NegativeArraySize, "{}", length); }
Thrown raiseCastOf(Thread& self, Handle object, Class* expected) {
  return raiseClassCast(self, object->klass(), expected);
}
Thrown raiseStoreOf(Thread& self, Handle value) { return raiseArrayStore(self, value->klass()); }

Thrown raiseWrongReceiverAt(Thread& self, Site* site, Handle receiver) {
  return raiseWrongReceiver(self, *site, receiver->klass());
}

Result<Handle> newArrayWithLengths(Thread& self, Class* klass, Handle lengths) {
  const int32_t* first = lengths->elements<int32_t>();
  return newMultiArray(self, klass, std::vector<int32_t>(first, first + lengths->length()));
}

Result<Method*> selectTargetOf(Thread& self, Site* site, Handle receiver) {
  return selectTarget(self, *site, receiver->klass());
}

void enterSlowly(Thread& self, Handle object) { enterOrUnmount(self, object, nullptr); }

}  // namespace

CodeAddress stubs::nullPointer() { return runtimeStub<counted<Error::NullPointer, raiseNullPointer>>(); }
CodeAddress stubs::divisionByZero() { return runtimeStub<counted<Error::Arithmetic, raiseDivisionByZero>>(); }
CodeAddress stubs::indexOutOfBounds() {
  return runtimeStub<counted<Error::ArrayIndexOutOfBounds, raiseIndexOutOfBounds, int32_t, int32_t>>();
}
CodeAddress stubs::negativeArraySize() { return runtimeStub<raiseNegativeSize>(); }
CodeAddress stubs::classCast() { return runtimeStub<counted<Error::ClassCast, raiseCastOf, Handle, Class*>>(); }
CodeAddress stubs::arrayStore() { return runtimeStub<counted<Error::ArrayStore, raiseStoreOf, Handle>>(); }
CodeAddress stubs::wrongReceiver() { return runtimeStub<raiseWrongReceiverAt>(); }
CodeAddress stubs::throwException() { return runtimeStub<moka::throwException>(); }
CodeAddress stubs::rethrowException() { return runtimeStub<moka::rethrowException>(); }
CodeAddress stubs::initializeClass() { return runtimeStub<initializeSlowly>(); }
CodeAddress stubs::newInstance() { return runtimeStub<moka::newInstance>(); }
CodeAddress stubs::newMultiArray() { return runtimeStub<newArrayWithLengths>(); }
CodeAddress stubs::enterMonitor() { return runtimeStub<enterSlowly>(); }
CodeAddress stubs::selectTarget() { return runtimeStub<selectTargetOf>(); }

Object** sharedExceptionOf(CodeAddress raise) {
  if (raise == stubs::nullPointer()) return sharedException(Error::NullPointer);
  if (raise == stubs::divisionByZero()) return sharedException(Error::Arithmetic);
  if (raise == stubs::indexOutOfBounds()) return sharedException(Error::ArrayIndexOutOfBounds);
  if (raise == stubs::classCast()) return sharedException(Error::ClassCast);
  return raise == stubs::arrayStore() ? sharedException(Error::ArrayStore) : nullptr;
}

Object* rootOf(Site* site) { return Handle(site->root).get(); }

}  // namespace moka::jit
