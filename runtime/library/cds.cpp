// jdk.internal.misc.CDS. Moka has no class data archive. It tells the JDK so, which then never calls the unsupported
// functions below.
#include "runtime/library/support.h"

namespace moka::library {

MOKA_C_EXPORT jboolean JVM_IsSharingEnabled(JNIEnv*) { return JNI_FALSE; }
MOKA_C_EXPORT jboolean JVM_IsCDSDumpingEnabled(JNIEnv*) { return JNI_FALSE; }
MOKA_C_EXPORT jboolean JVM_IsDumpingClassList(JNIEnv*) { return JNI_FALSE; }
MOKA_C_EXPORT jint JVM_GetCDSConfigStatus() { return 0; }
MOKA_C_EXPORT jboolean JVM_NeedsClassInitBarrierForCDS(JNIEnv*, jclass) { return JNI_FALSE; }
MOKA_C_EXPORT jlong JVM_GetRandomSeedForDumping() { return 0; }
// Does nothing. The class finds its archived fields still null, and computes them itself.
MOKA_C_EXPORT void JVM_InitializeFromArchive(JNIEnv*, jclass) {}

MOKA_EXPORT_UNSUPPORTED(JVM_DefineArchivedModules)
MOKA_EXPORT_UNSUPPORTED(JVM_DumpClassListToFile)
MOKA_EXPORT_UNSUPPORTED(JVM_DumpDynamicArchive)
MOKA_EXPORT_UNSUPPORTED(JVM_LogLambdaFormInvoker)
MOKA_EXPORT_UNSUPPORTED(JVM_LookupLambdaProxyClassFromArchive)
MOKA_EXPORT_UNSUPPORTED(JVM_RegisterLambdaProxyClassForArchiving)

}  // namespace moka::library
