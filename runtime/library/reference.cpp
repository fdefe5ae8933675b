// java.lang.ref.Reference and PhantomReference.
#include "runtime/library/bindings.h"
#include "runtime/library/support.h"
#include "runtime/link/finalizable.h"
#include "runtime/object/weak_reads.h"

namespace moka::library {
namespace {

bool refersTo(Thread& /*self*/, Handle reference, Handle object) {
  return heap::peekReferent(reference.get()) == object.get();
}

void clear(Thread& /*self*/, Handle reference) { heap::store(reference.get(), offsets.Reference_referent, nullptr); }

Object* takePendingList(Thread& /*self*/) { return pending_references::takeAll(); }
bool hasPendingList(Thread& /*self*/) { return pending_references::any(); }

}  // namespace

void bindReference() {
  bindNative<refersTo>("java/lang/ref/Reference", "refersTo0");
  bindNative<refersTo>("java/lang/ref/PhantomReference", "refersTo0");
  bindNative<clear>("java/lang/ref/Reference", "clear0");
  bindNative<clear>("java/lang/ref/PhantomReference", "clear0");
}

MOKA_EXPORT(JVM_GetAndClearReferencePendingList, takePendingList);
MOKA_EXPORT(JVM_HasReferencePendingList, hasPendingList);
MOKA_EXPORT(JVM_PhantomReferenceRefersTo, refersTo);
MOKA_EXPORT(JVM_ReferenceClear, clear);
MOKA_EXPORT(JVM_ReferenceRefersTo, refersTo);
MOKA_EXPORT(JVM_WaitForReferencePendingList, pending_references::await);

MOKA_C_EXPORT jboolean JVM_IsFinalizationEnabled(JNIEnv*) { return isFinalizationEnabled; }
// Does nothing, because Moka keeps no statistics of finalizers.
MOKA_C_EXPORT void JVM_ReportFinalizationComplete(JNIEnv*, jobject) {}

}  // namespace moka::library
