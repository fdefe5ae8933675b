#include "runtime/link/package_access.h"

#include "runtime/link/java_calls.h"
#include "runtime/object/heap.h"
#include "runtime/object/well_known.h"
#include "runtime/thread/thread.h"

namespace moka {
namespace {

// Set while this thread is calling the security manager. Its code resolves classes too, and checking those would
// recurse for ever.
thread_local bool isInsideCheck = false;

bool needsCheck(const Loader& loader) {
  if (offsets.System_security == 0 || loader.isBoot() || isInsideCheck) return false;
  return heap::load(classes.System->mirror().get(), offsets.System_security) != nullptr;
}

}  // namespace

Result<void> checkPackageAccess(Thread& self, Loader& loader, Handle domain, Class* klass) {
  while (klass->isArray()) klass = klass->element;
  if (!domain || klass->isPrimitive() || !needsCheck(loader)) return {};
  Method* check =
      requiredMethod(classes.ClassLoader, "checkPackageAccess", "(Ljava/lang/Class;Ljava/security/ProtectionDomain;)V");
  isInsideCheck = true;
  Result<Value> answer = callMethod(self, check, {loader.object(), klass->mirror(), domain});
  isInsideCheck = false;
  return answer ? Result<void>() : Thrown{};
}

Result<void> checkPackageAccess(Thread& self, Loader& loader, Class* from, Class* klass) {
  if (from == nullptr || !needsCheck(loader)) return {};
  HandleScope scope(self);
  Handle domain = self.handle(heap::load(from->mirror().get(), offsets.Class_protectionDomain));
  return checkPackageAccess(self, loader, domain, klass);
}

}  // namespace moka
