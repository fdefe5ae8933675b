// What the parts of JNI share with each other and with the rest of the library.
#pragma once

#include "runtime/library/support.h"

namespace moka::jni {

const JNINativeInterface_* functionTable();

// Each of these fills in its file's part of the JNI function table.
void addArrayFunctions(JNINativeInterface_& table);
void addCallFunctions(JNINativeInterface_& table);
void addClassFunctions(JNINativeInterface_& table);
void addFieldFunctions(JNINativeInterface_& table);
void addReferenceFunctions(JNINativeInterface_& table);
void addStringFunctions(JNINativeInterface_& table);

// Loads the JDK's libjava, in which the boot classes' native methods are looked up first.
Checked<> loadLibjava(const std::string& path);
// Calls a native method's C function through JNI, and looks the function up at the first call.
uint64_t invokeNativeMethod(Thread& self, Method& method, Slot* arguments);

// The roots that NewGlobalRef has made.
RootSet& globalReferences();

bool isSupportedVersion(jint version);
Result<Handle> newDirectByteBuffer(Thread& self, void* address, jlong capacity);

}  // namespace moka::jni

#define MOKA_JNI_PRIMITIVES(X) X(Boolean) X(Byte) X(Char) X(Short) X(Int) X(Long) X(Float) X(Double)
