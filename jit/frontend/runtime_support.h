// What the frontend's code calls in the VM. A stub takes the arguments listed beside it.
#pragma once

#include "runtime/link/site.h"

namespace moka::jit {

// The address of a C++ function, in the form that a CallLeaf takes.
template <typename Function>
const void* leaf(Function* function) {
  return reinterpret_cast<const void*>(function);
}

namespace stubs {

// These throw.
CodeAddress nullPointer();
CodeAddress divisionByZero();
CodeAddress indexOutOfBounds();   // index, length
CodeAddress negativeArraySize();  // length
CodeAddress classCast();          // object, Class*
CodeAddress arrayStore();         // value
CodeAddress wrongReceiver();      // Site*, receiver
CodeAddress throwException();     // exception
CodeAddress rethrowException();   // exception

CodeAddress initializeClass();  // Class*
CodeAddress newInstance();      // Class*
CodeAddress newMultiArray();    // Class*, int[] of the lengths
CodeAddress selectTarget();     // Site*, receiver; yields the Method*
CodeAddress enterMonitor();     // (object)

}  // namespace stubs

// The root slot of the shared exception that code may throw instead of calling this stub, or nullptr: see
// frequent_throws.h.
Object** sharedExceptionOf(CodeAddress raise);

// A leaf that returns the site's object: a static field's holder, or a call's appendix. Null if the site has none.
Object* rootOf(Site* site);

}  // namespace moka::jit
