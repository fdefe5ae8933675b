// The JNI invocation interface: what a launcher looks up in libjvm.so.
#include <jni.h>

JNIEXPORT jint JNICALL JNI_GetDefaultJavaVMInitArgs(void* arguments) {
  return static_cast<JavaVMInitArgs*>(arguments)->version >= JNI_VERSION_1_2 ? JNI_OK : JNI_EVERSION;
}
