// What the parts of JNI share with each other and with the rest of the library.
#pragma once

#include "runtime/base/event.h"
#include "runtime/library/support.h"

namespace moka::jni {

// The table of JNI functions, with those that came after JDK 17, whose jni.h Moka is built with.
struct FunctionTable : JNINativeInterface_ {
  jboolean (*IsVirtualThread)(JNIEnv*, jobject);        // NOLINT(readability-identifier-naming): as in jni.h.
  jlong (*GetStringUTFLengthAsLong)(JNIEnv*, jstring);  // NOLINT(readability-identifier-naming)
};

JNINativeInterface_* functionTable();
// The entries of that table which the running JDK's jni.h declares.
std::span<void*> functionsOfThisJdk();

// Each of these fills in its file's part of the JNI function table.
void addArrayFunctions(JNINativeInterface_& table);
void addCallFunctions(JNINativeInterface_& table);
void addClassFunctions(JNINativeInterface_& table);
void addFieldFunctions(JNINativeInterface_& table);
void addReferenceFunctions(JNINativeInterface_& table);
void addStringFunctions(FunctionTable& table);

// Loads the JDK's libjava, in which the boot classes' native methods are looked up first.
Checked<> loadLibjava(const std::string& path);
// Calls a native method's C function through JNI, and looks the function up at the first call.
uint64_t invokeNativeMethod(Thread& self, Method& method, Slot* arguments);

// The roots that NewGlobalRef has made.
RootSet& globalReferences();

// Binds a native method to a C function, or to whichever function an agent puts in its place.
void setNativeFunction(Thread& self, Method& method, void* function);
// If an agent has renamed a native method with a prefix, and put this one in its place, returns the renamed one.
// Otherwise returns the method itself.
Method* withNativePrefixes(Method& method);

// No library of the method's loader has the symbol. A listener that has it sets the function. The thread is Safe.
inline constinit Event<const std::string& /*symbol*/, void*& /*function*/> nativeSymbolWanted;
// A listener appends the prefixes with which agents rename native methods, in the order in which they apply them.
inline constinit Event<std::vector<std::string>&> nativePrefixesWanted;
// A listener may change the function.
inline constinit Event<Thread&, Method&, void*& /*function*/> nativeMethodIsBeingBound;

bool isSupportedVersion(jint version);
Result<Handle> newDirectByteBuffer(Thread& self, void* address, jlong capacity);

}  // namespace moka::jni

#define MOKA_JNI_PRIMITIVES(X) X(Boolean) X(Byte) X(Char) X(Short) X(Int) X(Long) X(Float) X(Double)
