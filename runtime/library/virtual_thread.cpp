// java.lang.VirtualThread, and the native methods of Thread that serve scoped values.
#include "runtime/code/frame.h"
#include "runtime/library/bindings.h"
#include "runtime/library/support.h"
#include "runtime/thread/virtual_threads.h"

namespace moka::library {
namespace {

Object* scopedValueCache(Thread& self) { return self.scopedValueCache; }
void setScopedValueCache(Thread& self, Handle cache) { self.scopedValueCache = cache.get(); }

// Finds the bindings that are in force, after forgetScopedValues(). They are the first argument of the youngest method
// named runWith, which the JDK keeps alive for this purpose.
Object* findScopedValueBindings(Thread& self) {
  for (JavaFrames frames = JavaFrames::ofCurrentThread(self); !frames.atEnd(); frames.next()) {
    const Class* holder = frames.method()->holder;
    bool mayBind =
        holder == classes.Thread || (holder->name == "java/lang/ScopedValue$Carrier" && holder->loader->isBoot());
    if (!mayBind || frames.method()->name != "runWith") continue;
    if (Object* bindings = frames.referenceLocal(1)) return bindings;
  }
  return nullptr;
}

}  // namespace

void bindVirtualThread() {
  bindNative<scopedValueCache>("java/lang/Thread", "scopedValueCache");
  bindNative<setScopedValueCache>("java/lang/Thread", "setScopedValueCache");
  // Its argument escapes by being passed, which is all that it is for.
  bindNative<doNothing>("java/lang/Thread", "ensureMaterializedForStackWalk");
  // Agents hear of virtual threads from their continuations instead: see runtime/exec/debugging/virtual_frames.h.
  for (std::string_view name : {"notifyJvmtiStart", "notifyJvmtiEnd", "notifyJvmtiMount", "notifyJvmtiUnmount",
                                "notifyJvmtiHideFrames", "notifyJvmtiDisableSuspend", "postPinnedEvent"}) {
    bindNative<doNothing>("java/lang/VirtualThread", name);
  }
}

MOKA_EXPORT(JVM_FindScopedValueBindings, findScopedValueBindings);
MOKA_EXPORT(JVM_TakeVirtualThreadListToUnblock, virtual_threads::takeThreadsToUnblock);
MOKA_EXPORT(JVM_EnsureMaterializedForStackWalk_func, doNothing);
MOKA_EXPORT_BOUND(JVM_ScopedValueCache)
MOKA_EXPORT_BOUND(JVM_SetScopedValueCache)
MOKA_EXPORT_BOUND(JVM_VirtualThreadDisableSuspend)
MOKA_EXPORT_BOUND(JVM_VirtualThreadEnd)
MOKA_EXPORT_BOUND(JVM_VirtualThreadHideFrames)
MOKA_EXPORT_BOUND(JVM_VirtualThreadMount)
MOKA_EXPORT_BOUND(JVM_VirtualThreadPinnedEvent)
MOKA_EXPORT_BOUND(JVM_VirtualThreadStart)
MOKA_EXPORT_BOUND(JVM_VirtualThreadUnmount)

}  // namespace moka::library
