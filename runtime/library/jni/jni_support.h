// What the parts of JNI share with each other and with the rest of the library.
#pragma once

#include "runtime/library/support.h"

namespace moka::jni {

const JNINativeInterface_* functionTable();

// Each fills in its part of the table.
void addArrayFunctions(JNINativeInterface_& table);
void addCallFunctions(JNINativeInterface_& table);
void addClassFunctions(JNINativeInterface_& table);
void addFieldFunctions(JNINativeInterface_& table);
void addReferenceFunctions(JNINativeInterface_& table);
void addStringFunctions(JNINativeInterface_& table);

Checked<> loadLibjava(const std::string& path);
uint64_t invokeNativeMethod(Thread& self, Method& method, Slot* arguments);

bool isSupportedVersion(jint version);
Result<Handle> newDirectByteBuffer(Thread& self, void* address, jlong capacity);

}  // namespace moka::jni

#define MOKA_JNI_PRIMITIVES(X) X(Boolean) X(Byte) X(Char) X(Short) X(Int) X(Long) X(Float) X(Double)
