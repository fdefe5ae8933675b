// The native half of NativeInterface.java.
#include <jni.h>

#include <string>
#include <thread>

#define NATIVE(Type, name) extern "C" JNIEXPORT Type JNICALL Java_NativeInterface_##name

namespace {

jint negate(JNIEnv*, jclass, jint value) { return -value; }

}  // namespace

JNIEXPORT jint JNICALL JNI_OnLoad(JavaVM* vm, void*) {
  JNIEnv* env = nullptr;
  vm->GetEnv(reinterpret_cast<void**>(&env), JNI_VERSION_10);
  char name[] = "registered";
  char descriptor[] = "(I)I";
  JNINativeMethod method{name, descriptor, reinterpret_cast<void*>(negate)};
  env->RegisterNatives(env->FindClass("NativeInterface"), &method, 1);
  return JNI_VERSION_10;
}

// More arguments of both kinds than fit the registers, passed back through the variadic call.
NATIVE(jstring, relay)
(JNIEnv* env, jclass klass, jboolean z, jbyte b, jchar c, jshort s, jint i, jlong j, jobject l, jfloat f, jdouble d1,
 jdouble d2, jdouble d3, jdouble d4, jdouble d5, jdouble d6, jdouble d7, jdouble d8, jfloat last) {
  jmethodID describe =
      env->GetStaticMethodID(klass, "describe", "(ZBCSIJLjava/lang/Object;FDDDDDDDDF)Ljava/lang/String;");
  return static_cast<jstring>(
      env->CallStaticObjectMethod(klass, describe, z, b, c, s, i, j, l, f, d1, d2, d3, d4, d5, d6, d7, d8, last));
}

NATIVE(jbyte, overloaded__I)(JNIEnv*, jclass, jint value) { return static_cast<jbyte>(value); }
NATIVE(jfloat, overloaded___3F)(JNIEnv* env, jclass, jfloatArray array) {
  jfloat second = 0;
  env->GetFloatArrayRegion(array, 1, 1, &second);
  return second;
}

NATIVE(void, doubleFields)(JNIEnv* env, jobject self) {
  jclass klass = env->GetObjectClass(self);
  jfieldID narrow = env->GetFieldID(klass, "narrow", "S");
  jfieldID wide = env->GetStaticFieldID(klass, "wide", "D");
  env->SetShortField(self, narrow, static_cast<jshort>(env->GetShortField(self, narrow) * 2));
  env->SetStaticDoubleField(klass, wide, env->GetStaticDoubleField(klass, wide) * 2);
}

NATIVE(void, increment)(JNIEnv* env, jclass, jintArray array) {
  jint* copy = env->GetIntArrayElements(array, nullptr);
  copy[0]++;
  env->ReleaseIntArrayElements(array, copy, 0);
  auto* pinned = static_cast<jint*>(env->GetPrimitiveArrayCritical(array, nullptr));
  pinned[1]++;
  env->ReleasePrimitiveArrayCritical(array, pinned, 0);
}

NATIVE(jstring, twice)(JNIEnv* env, jclass, jstring text) {
  const char* utf = env->GetStringUTFChars(text, nullptr);
  std::string doubled = std::string(utf) + utf;
  env->ReleaseStringUTFChars(text, utf);
  return env->NewStringUTF(doubled.c_str());
}

// Makes many references, each deleted after the next is made.
NATIVE(jobject, churn)(JNIEnv* env, jclass, jobject object) {
  env->PushLocalFrame(4);
  jobject held = env->NewLocalRef(object);
  for (int i = 0; i < 100'000; i++) {
    jobject next = env->NewLocalRef(held);
    env->DeleteLocalRef(held);
    held = next;
  }
  return env->PopLocalFrame(held);
}

NATIVE(void, fail)(JNIEnv* env, jclass) { env->ThrowNew(env->FindClass("java/io/IOException"), "from C"); }

NATIVE(void, runAttached)(JNIEnv* env, jclass, jobject task, jboolean isDaemon) {
  JavaVM* vm = nullptr;
  env->GetJavaVM(&vm);
  jobject shared = env->NewGlobalRef(task);
  std::thread([&] {
    char name[] = "attached";
    JavaVMAttachArgs arguments{JNI_VERSION_10, name, nullptr};
    JNIEnv* own = nullptr;
    auto* attach = isDaemon ? vm->functions->AttachCurrentThreadAsDaemon : vm->functions->AttachCurrentThread;
    attach(vm, reinterpret_cast<void**>(&own), &arguments);
    own->CallVoidMethodA(shared, own->GetMethodID(own->FindClass("java/lang/Runnable"), "run", "()V"), nullptr);
    vm->DetachCurrentThread();
  }).join();
  env->DeleteGlobalRef(shared);
}
