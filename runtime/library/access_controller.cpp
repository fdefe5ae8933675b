// The native methods of java.security.AccessController, which find the protection domains on the stack.
#include "runtime/code/frame.h"
#include "runtime/library/support.h"
#include "runtime/link/loader.h"

namespace moka::library {
namespace {

bool isPrivilegedCall(const Method& method) {
  return method.name == "executePrivileged" && method.holder->name == "java/security/AccessController";
}

Object* domainOf(Class* klass) { return heap::load(klass->mirror().get(), offsets.Class_protectionDomain); }

// Returns an AccessControlContext with the protection domains on the stack, down to the caller of the nearest
// doPrivileged. Returns null if that is all privileged system code.
Result<Handle> getStackContext(Thread& self) {
  constexpr int kContextLocal = 1, kCallerLocal = 2;  // The JDK keeps these alive while the action runs.
  std::vector<Class*> domains;  // Each domain is held through a class, which its frame keeps loaded.
  Handle privilegedContext;
  bool isPrivileged = false;
  for (JavaFrames frames(self); !frames.atEnd() && !isPrivileged; frames.next()) {
    Object* mirror = frames.method()->holder->mirror().get();
    if (isPrivilegedCall(*frames.method())) {
      isPrivileged = true;
      privilegedContext = self.handle(frames.referenceLocal(kContextLocal));
      mirror = frames.referenceLocal(kCallerLocal);
    }
    Object* domain = mirror != nullptr ? domainOf(classOfMirror(mirror)) : nullptr;
    if (domain != nullptr && (domains.empty() || domainOf(domains.back()) != domain))
      domains.push_back(classOfMirror(mirror));
  }
  if (domains.empty() && isPrivileged && !privilegedContext) return Handle();

  Handle context = MOKA_TRY(newBootInstance(self, "java/security/AccessControlContext"));
  if (!domains.empty()) {
    Class* domainClass = MOKA_TRY(loadClass(self, Loader::boot(), "java/security/ProtectionDomain"));
    Handle array = MOKA_TRY(newArrayOf(self, domainClass, static_cast<int32_t>(domains.size())));
    for (int32_t i = 0; i < array->length(); i++) heap::storeElement(array.get(), i, domainOf(domains[i]));
    setField(context, "context", array);
  }
  setField(context, "privilegedContext", privilegedContext);
  setField(context, "isPrivileged", isPrivileged);
  setField(context, "isAuthorized", true);
  return context;
}

Handle getInheritedContext(Thread& self) {
  return getField(self, Handle(&self.currentThread), classes.Thread, "inheritedAccessControlContext").asHandle();
}

}  // namespace

MOKA_EXPORT(JVM_GetInheritedAccessControlContext, getInheritedContext);
MOKA_EXPORT(JVM_GetStackAccessControlContext, getStackContext);

}  // namespace moka::library
