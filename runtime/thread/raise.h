// Throwing Java exceptions from the VM.
//
// This is the one dependency that points up through the layers: every layer from here on can throw, but making an
// exception loads its class and runs its constructor. So runtime/link/errors.cpp defines these functions.
#pragma once

#include <fmt/core.h>

#include "runtime/thread/thread.h"

namespace moka {

#define MOKA_ERRORS(X)                                                   \
  X(AbstractMethod, "java/lang/AbstractMethodError")                     \
  X(Arithmetic, "java/lang/ArithmeticException")                         \
  X(ArrayIndexOutOfBounds, "java/lang/ArrayIndexOutOfBoundsException")   \
  X(ArrayStore, "java/lang/ArrayStoreException")                         \
  X(BootstrapMethod, "java/lang/BootstrapMethodError")                   \
  X(ClassCast, "java/lang/ClassCastException")                           \
  X(ClassCircularity, "java/lang/ClassCircularityError")                 \
  X(ClassFormat, "java/lang/ClassFormatError")                           \
  X(ClassNotFound, "java/lang/ClassNotFoundException")                   \
  X(CloneNotSupported, "java/lang/CloneNotSupportedException")           \
  X(ExceptionInInitializer, "java/lang/ExceptionInInitializerError")     \
  X(IllegalAccess, "java/lang/IllegalAccessError")                       \
  X(IllegalArgument, "java/lang/IllegalArgumentException")               \
  X(IllegalMonitorState, "java/lang/IllegalMonitorStateException")       \
  X(IllegalState, "java/lang/IllegalStateException")                     \
  X(IllegalThreadState, "java/lang/IllegalThreadStateException")         \
  X(IncompatibleClassChange, "java/lang/IncompatibleClassChangeError")   \
  X(IndexOutOfBounds, "java/lang/IndexOutOfBoundsException")             \
  X(Instantiation, "java/lang/InstantiationError")                       \
  X(InstantiationException, "java/lang/InstantiationException")          \
  X(Internal, "java/lang/InternalError")                                 \
  X(Interrupted, "java/lang/InterruptedException")                       \
  X(InvocationTarget, "java/lang/reflect/InvocationTargetException")     \
  X(Linkage, "java/lang/LinkageError")                                   \
  X(NegativeArraySize, "java/lang/NegativeArraySizeException")           \
  X(NoClassDefFound, "java/lang/NoClassDefFoundError")                   \
  X(NoSuchField, "java/lang/NoSuchFieldError")                           \
  X(NoSuchMethod, "java/lang/NoSuchMethodError")                         \
  X(NullPointer, "java/lang/NullPointerException")                       \
  X(OutOfMemory, "java/lang/OutOfMemoryError")                           \
  X(Security, "java/lang/SecurityException")                             \
  X(StackOverflow, "java/lang/StackOverflowError")                       \
  X(StringIndexOutOfBounds, "java/lang/StringIndexOutOfBoundsException") \
  X(UnsatisfiedLink, "java/lang/UnsatisfiedLinkError")                   \
  X(UnsupportedClassVersion, "java/lang/UnsupportedClassVersionError")   \
  X(UnsupportedOperation, "java/lang/UnsupportedOperationException")     \
  X(Verify, "java/lang/VerifyError")                                     \
  X(VirtualMachine, "java/lang/VirtualMachineError")

enum class Error : uint8_t {
#define X(name, path) name,
  MOKA_ERRORS(X)
#undef X
};

// Each of these makes an exception pending, in place of any that already is. If making the exception fails, that
// failure is pending instead.
Thrown raise(Thread& self, Handle exception);
Thrown raise(Thread& self, Error error);
Thrown raiseMessage(Thread& self, Error error, std::string_view message, Handle cause = {});
Thrown raiseMessage(Thread& self, Class* exceptionClass, std::string_view message, Handle cause = {});
Thrown raiseWrapping(Thread& self, Error error, Handle cause);  // Uses the constructor that takes a Throwable.

template <typename... Args>
Thrown raise(Thread& self, Error error, fmt::format_string<Args...> format, Args&&... args) {
  return raiseMessage(self, error, fmt::format(format, std::forward<Args>(args)...));
}

// These run no Java code, and work when the heap or stack is full.
Thrown raiseOutOfMemory(Thread& self, std::string_view message);
Thrown raiseStackOverflow(Thread& self);

}  // namespace moka
