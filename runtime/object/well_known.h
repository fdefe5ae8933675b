// The JDK's classes and fields that the VM's core depends on. All are loaded, in this order, before Java code runs.
#pragma once

#include "runtime/object/class.h"

namespace moka {

#define MOKA_WELL_KNOWN_CLASSES(X)                      \
  X(Object, "java/lang/Object")                         \
  X(Serializable, "java/io/Serializable")               \
  X(Cloneable, "java/lang/Cloneable")                   \
  X(String, "java/lang/String")                         \
  X(Class, "java/lang/Class")                           \
  X(ClassLoader, "java/lang/ClassLoader")               \
  X(Module, "java/lang/Module")                         \
  X(System, "java/lang/System")                         \
  X(Thread, "java/lang/Thread")                         \
  X(ThreadGroup, "java/lang/ThreadGroup")               \
  X(Throwable, "java/lang/Throwable")                   \
  X(Error, "java/lang/Error")                           \
  X(LinkageError, "java/lang/LinkageError")             \
  X(Reference, "java/lang/ref/Reference")               \
  X(SoftReference, "java/lang/ref/SoftReference")       \
  X(WeakReference, "java/lang/ref/WeakReference")       \
  X(FinalReference, "java/lang/ref/FinalReference")     \
  X(PhantomReference, "java/lang/ref/PhantomReference") \
  X(Finalizer, "java/lang/ref/Finalizer")               \
  X(Boolean, "java/lang/Boolean")                       \
  X(Byte, "java/lang/Byte")                             \
  X(Character, "java/lang/Character")                   \
  X(Short, "java/lang/Short")                           \
  X(Integer, "java/lang/Integer")                       \
  X(Float, "java/lang/Float")                           \
  X(Long, "java/lang/Long")                             \
  X(Double, "java/lang/Double")                         \
  X(MethodHandle, "java/lang/invoke/MethodHandle")      \
  X(VarHandle, "java/lang/invoke/VarHandle")            \
  X(MethodType, "java/lang/invoke/MethodType")          \
  X(MemberName, "java/lang/invoke/MemberName")          \
  X(LambdaForm, "java/lang/invoke/LambdaForm")          \
  X(CallSite, "java/lang/invoke/CallSite")              \
  X(MethodHandleNatives, "java/lang/invoke/MethodHandleNatives")

// The fields whose offsets are in `offsets`. The offset of a static field is within its class's mirror.
#define MOKA_WELL_KNOWN_FIELDS(X) \
  X(String, value)                \
  X(String, coder)                \
  X(Class, classLoader)           \
  X(Class, module)                \
  X(Class, componentType)         \
  X(Class, classData)             \
  X(Class, name)                  \
  X(Class, protectionDomain)      \
  X(Class, signers)               \
  X(ClassLoader, vmLoader)        \
  X(ClassLoader, parent)          \
  X(ClassLoader, parallelLockMap) \
  X(ClassLoader, unnamedModule)   \
  X(ClassLoader, nameAndId)       \
  X(Module, vmModule)             \
  X(Thread, eetop)                \
  X(Thread, threadStatus)         \
  X(Thread, interrupted)          \
  X(Thread, daemon)               \
  X(Thread, priority)             \
  X(Thread, stackSize)            \
  X(Thread, name)                 \
  X(Thread, tid)                  \
  X(Throwable, backtrace)         \
  X(Throwable, depth)             \
  X(Throwable, detailMessage)     \
  X(Throwable, cause)             \
  X(Throwable, stackTrace)        \
  X(Reference, referent)          \
  X(Reference, discovered)        \
  X(Reference, next)              \
  X(SoftReference, clock)         \
  X(SoftReference, timestamp)     \
  X(MethodHandle, form)           \
  X(MethodHandle, type)           \
  X(LambdaForm, vmentry)          \
  X(MemberName, clazz)            \
  X(MemberName, name)             \
  X(MemberName, type)             \
  X(MemberName, flags)            \
  X(MemberName, vmtarget)         \
  X(CallSite, target)

struct InjectedField {
  std::string_view className;
  std::string_view name;
  std::string_view descriptor;
};

// The fields that the VM adds to the JDK's classes. Each long holds a pointer to the VM's counterpart of the object.
inline constexpr InjectedField kInjectedFields[] = {
    {"java/lang/Class", "vmClass", "J"},
    {"java/lang/Class", "protectionDomain", "Ljava/lang/Object;"},
    {"java/lang/Class", "signers", "Ljava/lang/Object;"},
    {"java/lang/ClassLoader", "vmLoader", "J"},
    {"java/lang/Module", "vmModule", "J"},
    {"java/lang/invoke/MemberName", "vmtarget", "J"},  // The Method or Field.
};

struct WellKnownClasses {
#define X(name, path) moka::Class* name;
  MOKA_WELL_KNOWN_CLASSES(X)
#undef X
  moka::Class* ObjectArray;
  moka::Class* primitives[kBasicTypeCount];
  moka::Class* primitiveArrays[kBasicTypeCount];

  moka::Class* primitive(BasicType type) const { return primitives[static_cast<int>(type)]; }
  moka::Class* primitiveArray(BasicType type) const { return primitiveArrays[static_cast<int>(type)]; }
};
inline WellKnownClasses classes;

struct WellKnownOffsets {
#define X(holder, field) int32_t holder##_##field;
  MOKA_WELL_KNOWN_FIELDS(X)
#undef X
};
inline WellKnownOffsets offsets;

// These find a member that the VM cannot run without, in the class or a superclass. If the JDK lacks it, they end the
// process with a message that names it.
const Field& requiredField(Class* klass, std::string_view field);
inline int32_t requiredOffset(Class* klass, std::string_view field) { return requiredField(klass, field).offset; }
Method* requiredMethod(Class* klass, std::string_view name, std::string_view descriptor);

}  // namespace moka
