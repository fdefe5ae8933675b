#include "runtime/link/old_verifier.h"

#include <dlfcn.h>
#include <jni.h>

#include <cstring>

#include "runtime/link/boot_image.h"
#include "runtime/thread/raise.h"
#include "runtime/thread/safepoint.h"

namespace moka {

Result<void> runLibverify(Thread& self, Class* klass) {
  constexpr jboolean kAccepted = 1, kOutOfMemory = 2, kBadFormat = 3;
  using Verify = jboolean (*)(JniEnvironment*, jclass, char* message, jint size, jint majorVersion);
  static const auto kVerify = []() -> Verify {
    void* library = dlopen((boot_image::javaHome() + "/lib/libverify.so").c_str(), RTLD_NOW);
    return library != nullptr ? reinterpret_cast<Verify>(dlsym(library, "VerifyClassForMajorVersion")) : nullptr;
  }();
  if (kVerify == nullptr)
    return raise(self, Error::Verify, "Could not load libverify.so for {}", klass->externalName());

  HandleScope scope(self);
  self.jni.localFrames.push_back(self.handles.top);
  auto* mirror = reinterpret_cast<jclass>(self.handle(klass->mirror().get()).slot());
  std::string message(klass->name.size() + 1024, '\0');
  jboolean outcome = [&] {
    SafeScope safe(self);
    return kVerify(&self.jni, mirror, message.data(), static_cast<jint>(message.size()), klass->majorVersion);
  }();
  self.jni.localFrames.pop_back();
  if (self.hasException()) return Thrown{};
  if (outcome == kAccepted) return {};
  message.resize(std::strlen(message.c_str()));
  if (outcome == kOutOfMemory) return raiseOutOfMemory(self, message);
  return raiseMessage(self, outcome == kBadFormat ? Error::ClassFormat : Error::Verify, message);
}

}  // namespace moka
