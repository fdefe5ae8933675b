// java.lang.Runtime and java.lang.Shutdown.
#include <cstdlib>
#include "runtime/base/flag_table.h"
#include "runtime/base/flags.h"
#include "runtime/base/host.h"
#include "runtime/base/log.h"
#include "runtime/base/machine.h"
#include "runtime/library/support.h"
#include "runtime/object/events.h"

namespace moka::library {
namespace {

HeapUsage heapUsage() {
  RunningScope running(*Thread::current());
  return collector->usage();
}

}  // namespace

MOKA_C_EXPORT jlong JVM_MaxMemory() { return static_cast<jlong>(heapUsage().max); }
MOKA_C_EXPORT jlong JVM_TotalMemory() { return static_cast<jlong>(heapUsage().committed); }

MOKA_C_EXPORT jlong JVM_FreeMemory() {
  HeapUsage usage = heapUsage();
  return static_cast<jlong>(usage.committed - usage.used);
}

MOKA_C_EXPORT void JVM_GC() {
  if (flags::DisableExplicitGC) return;
  Thread& self = *Thread::current();
  RunningScope running(self);
  collector->collectOnRequest(self, "System.gc()");
}

// Returns an upper bound on the milliseconds since the collector last examined every object. The uptime is such a
// bound, and RMI, the only caller, needs no better one.
MOKA_C_EXPORT jlong JVM_MaxObjectInspectionAge() { return log::uptimeNanos() / 1'000'000; }

// The count can change, but programs ask for it in hot code. So the kernel's answer is kept for a moment.
MOKA_C_EXPORT jint JVM_ActiveProcessorCount() {
  constexpr int64_t kNanosToKeep = 20'000'000;
  static std::atomic<jint> count = machine::processorCount();
  static std::atomic<int64_t> askedNanos = log::uptimeNanos();
  if (int64_t now = log::uptimeNanos(); now - askedNanos > kNanosToKeep) {
    askedNanos = now;
    count = machine::processorCount();
  }
  return count;
}
MOKA_C_EXPORT jboolean JVM_IsUseContainerSupport() { return flags::UseContainerSupport; }
MOKA_C_EXPORT jboolean JVM_IsContainerized() { return machine::isLimitedByContainer(); }
MOKA_C_EXPORT jboolean JVM_IsPreviewEnabled() { return flags::previewEnabled; }
MOKA_C_EXPORT jboolean JVM_IsStaticallyLinked() { return JNI_FALSE; }
MOKA_C_EXPORT jboolean JVM_PrintWarningAtDynamicAgentLoad() { return !flags::wasSet("EnableDynamicAgentLoading"); }
MOKA_C_EXPORT jboolean JVM_SupportsCX8() { return JNI_TRUE; }

// Does nothing, because it is called before the shutdown hooks, which still need the whole VM.
MOKA_C_EXPORT void JVM_BeforeHalt() {}

MOKA_C_EXPORT void JVM_Halt(jint status) {
  RunningScope running(*Thread::current());
  events::exiting.announce(*Thread::current());
  collector->logAtExit();
  if (host::exitHook != nullptr) {
    SafeScope safe(*Thread::current());
    host::exitHook(status);
  }
  StopTheWorld forEver(*Thread::current());  // Keeps Java code from calling a library whose atexit functions have run.
  std::exit(status);
}

}  // namespace moka::library
