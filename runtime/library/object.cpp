// java.lang.Object.
#include "runtime/exec/virtual_blocking.h"
#include "runtime/library/bindings.h"
#include "runtime/library/support.h"
#include "runtime/link/finalizable.h"
#include "runtime/thread/identity_hash.h"
#include "runtime/thread/locking.h"

namespace moka::library {
namespace {

Handle getClass(Thread& /*self*/, Handle object) { return object->klass()->mirror(); }
int32_t hashCode(Thread& self, Handle object) { return object ? identityHash(self, object.get()) : 0; }

// Object.clone. A Reference is never cloned, because the copy would be unknown to the collector and to its queue.
Result<Handle> clone(Thread& self, Handle object) {
  Class* klass = object->klass();
  if (!klass->isSubtypeOf(classes.Cloneable) || klass->kind == ClassKind::Reference) {
    return raiseMessage(self, Error::CloneNotSupported, klass->externalName());
  }
  return cloneObject(self, object);
}

template <bool All>
Result<void> notify(Thread& self, Handle object) {
  return locking::notify(self, object, All);
}

}  // namespace

void bindObject() {
  constexpr std::string_view kObject = "java/lang/Object";
  bindNative<registerIfFinalizable>(kObject, "<init>", "()V");
  bindNative<getClass>(kObject, "getClass");
  bindNative<hashCode>(kObject, "hashCode");
  bindNative<hashCode>("java/lang/System", "identityHashCode");
  bindNative<clone>(kObject, "clone");
  bindNative<locking::wait>(kObject, "wait");
  bindNative<waitOrUnmount>(kObject, "wait0");
  bindNative<notify<false>>(kObject, "notify");
  bindNative<notify<true>>(kObject, "notifyAll");
}

MOKA_EXPORT(JVM_IHashCode, hashCode);

}  // namespace moka::library
