// Links method handles, invokedynamic and dynamic constants, by calling the JDK's java.lang.invoke. The JDK does nearly
// all the work. The VM supplies only six primitives: invokeBasic and the five linkTo methods.
#pragma once

#include "runtime/base/result.h"
#include "runtime/object/method.h"

namespace moka {

// Returns the signature-polymorphic method of this name in MethodHandle or VarHandle, or null. Its one declaration
// matches every descriptor.
Method* findSignaturePolymorphic(Class* klass, std::string_view name);

// Returns the Method for invokeBasic or a linkTo primitive with this descriptor, and creates it the first time. Returns
// null for any other name.
Method* invokePrimitive(std::string_view name, std::string_view descriptor);

// Makes a static native method for linkToNative to call. The caller points its entry cells at a downcall stub.
Method* newDowncallMethod(std::string_view descriptor);

// What the JDK links a call to: a static method that takes the call's arguments, followed by the appendix if there is
// one.
struct Invoker {
  Method* method = nullptr;
  Handle appendix;
};

// An entry of the BootstrapMethods attribute, followed by the rest of that attribute.
Bytes bootstrapEntry(ClassVersion& from, int number);

// Runs the bootstrap method of the InvokeDynamic entry at `index`, and returns what the call site is to call.
Result<Invoker> linkCallSite(Thread& self, ClassVersion& from, int index);
// Links the MethodRef at `index`, which names MethodHandle.invoke, invokeExact or an access method of VarHandle.
Result<Invoker> linkPolymorphicCall(Thread& self, ClassVersion& from, int index);

// Returns the java.lang.invoke.MethodType for a descriptor. `from` must be able to access every class in it.
Result<Handle> makeMethodType(Thread& self, Class* from, std::string_view descriptor);

// These resolve a MethodHandle or Dynamic entry of the pool. They remember nothing, so each call resolves it anew.
Result<Handle> makeMethodHandleConstant(Thread& self, ClassVersion& from, int index);
Result<Handle> makeDynamicConstant(Thread& self, ClassVersion& from, int index);  // A primitive is boxed.

}  // namespace moka
