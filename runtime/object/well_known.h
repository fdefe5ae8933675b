// The JDK's classes and fields that the VM's core depends on. All are loaded, in this order, before Java code runs.
// Each row says which releases have it. In the others, the class is null and the offset is 0.
#pragma once

#include "runtime/base/jdk.h"
#include "runtime/object/class.h"

namespace moka {

#define MOKA_WELL_KNOWN_CLASSES(X)                                            \
  X(Object, "java/lang/Object", kAll)                                         \
  X(Serializable, "java/io/Serializable", kAll)                               \
  X(Cloneable, "java/lang/Cloneable", kAll)                                   \
  X(String, "java/lang/String", kAll)                                         \
  X(Class, "java/lang/Class", kAll)                                           \
  X(ClassLoader, "java/lang/ClassLoader", kAll)                               \
  X(Module, "java/lang/Module", kAll)                                         \
  X(System, "java/lang/System", kAll)                                         \
  X(Thread, "java/lang/Thread", kAll)                                         \
  X(ThreadGroup, "java/lang/ThreadGroup", kAll)                               \
  X(Throwable, "java/lang/Throwable", kAll)                                   \
  X(Error, "java/lang/Error", kAll)                                           \
  X(LinkageError, "java/lang/LinkageError", kAll)                             \
  X(Reference, "java/lang/ref/Reference", kAll)                               \
  X(SoftReference, "java/lang/ref/SoftReference", kAll)                       \
  X(WeakReference, "java/lang/ref/WeakReference", kAll)                       \
  X(FinalReference, "java/lang/ref/FinalReference", kAll)                     \
  X(PhantomReference, "java/lang/ref/PhantomReference", kAll)                 \
  X(Finalizer, "java/lang/ref/Finalizer", kAll)                               \
  X(Boolean, "java/lang/Boolean", kAll)                                       \
  X(Byte, "java/lang/Byte", kAll)                                             \
  X(Character, "java/lang/Character", kAll)                                   \
  X(Short, "java/lang/Short", kAll)                                           \
  X(Integer, "java/lang/Integer", kAll)                                       \
  X(Float, "java/lang/Float", kAll)                                           \
  X(Long, "java/lang/Long", kAll)                                             \
  X(Double, "java/lang/Double", kAll)                                         \
  X(MethodHandle, "java/lang/invoke/MethodHandle", kAll)                      \
  X(VarHandle, "java/lang/invoke/VarHandle", kAll)                            \
  X(MethodType, "java/lang/invoke/MethodType", kAll)                          \
  X(MemberName, "java/lang/invoke/MemberName", kAll)                          \
  X(LambdaForm, "java/lang/invoke/LambdaForm", kAll)                          \
  X(CallSite, "java/lang/invoke/CallSite", kAll)                              \
  X(MethodHandleNatives, "java/lang/invoke/MethodHandleNatives", kAll)        \
  X(ResolvedMethodName, "java/lang/invoke/ResolvedMethodName", since(25))     \
  X(NativeEntryPoint, "jdk/internal/foreign/abi/NativeEntryPoint", since(21)) \
  X(FieldHolder, "java/lang/Thread$FieldHolder", since(21))                   \
  X(VirtualThread, "java/lang/VirtualThread", since(21))                      \
  X(Continuation, "jdk/internal/vm/Continuation", since(21))                  \
  X(StackChunk, "jdk/internal/vm/StackChunk", since(21))

// The fields whose offsets are in `offsets`. The offset of a static field is within its class's mirror.
#define MOKA_WELL_KNOWN_FIELDS(X)                                                                  \
  X(String, value, kAll)                                                                           \
  X(String, coder, kAll)                                                                           \
  X(Class, classLoader, kAll)                                                                      \
  X(Class, module, kAll)                                                                           \
  X(Class, componentType, kAll)                                                                    \
  X(Class, classData, kAll)                                                                        \
  X(Class, name, kAll)                                                                             \
  X(Class, protectionDomain, kAll)                                                                 \
  X(Class, signers, kAll)                                                                          \
  X(Class, modifiers, since(25))                                                                   \
  X(Class, primitive, since(25))                                                                   \
  X(ClassLoader, vmLoader, kAll)                                                                   \
  X(ClassLoader, parent, kAll)                                                                     \
  X(ClassLoader, parallelLockMap, kAll)                                                            \
  X(ClassLoader, unnamedModule, kAll)                                                              \
  X(ClassLoader, nameAndId, kAll)                                                                  \
  X(Module, vmModule, kAll)                                                                        \
  X(System, security, upTo(21))                                                                    \
  X(Thread, eetop, kAll)                                                                           \
  X(Thread, interrupted, kAll)                                                                     \
  X(Thread, name, kAll)                                                                            \
  X(Thread, tid, kAll)                                                                             \
  X(Thread, stillborn, upTo(17))                                                                   \
  X(Thread, holder, since(21))                                                                     \
  X(Thread, scopedValueBindings, since(21))                                                        \
  X(VirtualThread, cont, since(21))                                                                \
  X(VirtualThread, state, since(21))                                                               \
  X(VirtualThread, carrierThread, since(21))                                                       \
  X(VirtualThread, next, since(25))                                                                \
  X(VirtualThread, notified, since(25))                                                            \
  X(VirtualThread, onWaitingList, since(25))                                                       \
  X(VirtualThread, timeout, since(25))                                                             \
  X(Continuation, scope, since(21))                                                                \
  X(Continuation, tail, since(21))                                                                 \
  X(StackChunk, bottom, since(21))                                                                 \
  X(StackChunk, size, since(21)) /* Holds the number of the marking that has traced its frames. */ \
  X(StackChunk, vmWords, since(21))                                                                \
  X(StackChunk, vmReferences, since(21))                                                           \
  X(Throwable, backtrace, kAll)                                                                    \
  X(Throwable, depth, kAll)                                                                        \
  X(Throwable, detailMessage, kAll)                                                                \
  X(Throwable, cause, kAll)                                                                        \
  X(Throwable, stackTrace, kAll)                                                                   \
  X(Reference, referent, kAll)                                                                     \
  X(Reference, discovered, kAll)                                                                   \
  X(Reference, next, kAll)                                                                         \
  X(SoftReference, clock, kAll)                                                                    \
  X(SoftReference, timestamp, kAll)                                                                \
  X(MethodHandle, form, kAll)                                                                      \
  X(MethodHandle, type, kAll)                                                                      \
  X(LambdaForm, vmentry, kAll)                                                                     \
  X(MemberName, clazz, kAll)                                                                       \
  X(MemberName, name, kAll)                                                                        \
  X(MemberName, type, kAll)                                                                        \
  X(MemberName, flags, kAll)                                                                       \
  X(MemberName, vmtarget, kAll)                                                                    \
  X(ResolvedMethodName, vmholder, since(25))                                                       \
  X(ResolvedMethodName, vmtarget, since(25))                                                       \
  X(NativeEntryPoint, downcallStubAddress, since(21))                                              \
  X(CallSite, target, kAll)

// The fields that only a platform thread has. They are in its Thread.FieldHolder if the release has that class, and
// otherwise in the Thread itself: see java_thread.h.
#define MOKA_PLATFORM_THREAD_FIELDS(X) X(threadStatus) X(daemon) X(priority) X(stackSize) X(group)

struct InjectedField {
  std::string_view className;
  std::string_view name;
  std::string_view descriptor;
  Releases releases = kAll;
};

// The fields that the VM adds to the JDK's classes. Each long holds a pointer to the VM's counterpart of the object.
inline constexpr InjectedField kInjectedFields[] = {
    {"java/lang/Class", "vmClass", "J"},
    {"java/lang/Class", "protectionDomain", "Ljava/lang/Object;", upTo(21)},
    {"java/lang/Class", "signers", "Ljava/lang/Object;", upTo(21)},
    {"java/lang/ClassLoader", "vmLoader", "J"},
    {"java/lang/Module", "vmModule", "J"},
    {"java/lang/invoke/MemberName", "vmtarget", "J"},  // The Method or Field.
    {"java/lang/invoke/ResolvedMethodName", "vmtarget", "J", since(25)},
    {"jdk/internal/vm/StackChunk", "vmWords", "Ljava/lang/Object;"},  // See runtime/code/stack_chunk.h.
    {"jdk/internal/vm/StackChunk", "vmReferences", "Ljava/lang/Object;"},
};

struct WellKnownClasses {
#define X(name, path, releases) moka::Class* name;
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
#define X(holder, field, releases) int32_t holder##_##field;
  MOKA_WELL_KNOWN_FIELDS(X)
#undef X
#define X(field) int32_t PlatformThread_##field;
  MOKA_PLATFORM_THREAD_FIELDS(X)
#undef X
};
inline WellKnownOffsets offsets;

// These find a member that the VM cannot run without, in the class or a superclass. If the JDK lacks it, they end the
// process with a message that names it.
const Field& requiredField(Class* klass, std::string_view field);
inline int32_t requiredOffset(Class* klass, std::string_view field) { return requiredField(klass, field).offset; }
Method* requiredMethod(Class* klass, std::string_view name, std::string_view descriptor);

}  // namespace moka
