// Linking through the JDK's java.lang.invoke, which does all but the five primitives itself.
#pragma once

#include "runtime/base/result.h"
#include "runtime/object/method.h"

namespace moka {

// The declaration that stands for every descriptor, or null.
Method* findSignaturePolymorphic(Class* klass, std::string_view name);

// invokeBasic or a linkTo method for this descriptor. Null for any other name.
Method* invokePrimitive(std::string_view name, std::string_view descriptor);

// A static method that takes the call's arguments, and then the appendix if there is one.
struct Invoker {
  Method* method = nullptr;
  Handle appendix;
};

// For the InvokeDynamic entry at `index`.
Result<Invoker> linkCallSite(Thread& self, Class* from, int index);
// For the MethodRef at `index`, which names MethodHandle.invoke, invokeExact or an access method of VarHandle.
Result<Invoker> linkPolymorphicCall(Thread& self, Class* from, int index);

// A java.lang.invoke.MethodType, all of whose classes `from` must be able to access.
Result<Handle> makeMethodType(Thread& self, Class* from, std::string_view descriptor);

// These make a new object each time.
Result<Handle> makeMethodHandleConstant(Thread& self, Class* from, int index);
Result<Handle> makeDynamicConstant(Thread& self, Class* from, int index);  // A primitive is boxed.

}  // namespace moka
