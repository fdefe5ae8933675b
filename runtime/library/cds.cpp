// jdk.internal.misc.CDS. Moka has no archive of HotSpot's kind. It tells the JDK so, which then never calls the
// unsupported functions below.
#include "runtime/base/flags.h"
#include "runtime/library/support.h"

namespace moka::library {

MOKA_C_EXPORT jboolean JVM_IsSharingEnabled(JNIEnv*) { return JNI_FALSE; }
MOKA_C_EXPORT jboolean JVM_IsCDSDumpingEnabled(JNIEnv*) { return JNI_FALSE; }
MOKA_C_EXPORT jboolean JVM_IsDumpingClassList(JNIEnv*) { return JNI_FALSE; }
MOKA_C_EXPORT jint JVM_GetCDSConfigStatus() { return 0; }
MOKA_C_EXPORT jboolean JVM_NeedsClassInitBarrierForCDS(JNIEnv*, jclass) { return JNI_FALSE; }
// With 0, the JDK draws the order in which Set.of and Map.of iterate from the clock. -Xbatch is for runs that repeat.
MOKA_C_EXPORT jlong JVM_GetRandomSeedForDumping() { return flags::BackgroundCompilation ? 0 : 1; }
// These have nothing to do. The AOT cache restores a boot layer before the JDK asks: see jit/aot/boot_layer.h. Any
// other class finds its archived fields still null, and computes them itself.
MOKA_C_EXPORT void JVM_InitializeFromArchive(JNIEnv*, jclass) {}
MOKA_C_EXPORT void JVM_DefineArchivedModules(JNIEnv*, jobject, jobject) {}

MOKA_EXPORT_UNSUPPORTED(JVM_DumpClassListToFile)
MOKA_EXPORT_UNSUPPORTED(JVM_DumpDynamicArchive)
MOKA_EXPORT_UNSUPPORTED(JVM_LogLambdaFormInvoker)
MOKA_EXPORT_UNSUPPORTED(JVM_LookupLambdaProxyClassFromArchive)
MOKA_EXPORT_UNSUPPORTED(JVM_RegisterLambdaProxyClassForArchiving)

}  // namespace moka::library
