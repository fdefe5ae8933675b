#include "runtime/link/old_verifier.h"

#include <dlfcn.h>
#include <jni.h>

#include <cstring>

#include "runtime/bytecode/constant_pool.h"
#include "runtime/link/boot_image.h"
#include "runtime/object/class_version.h"
#include "runtime/thread/raise.h"
#include "runtime/thread/safepoint.h"

namespace moka {

namespace {

thread_local const ClassVersion* beingVerified = nullptr;

}  // namespace

const ClassVersion& versionForLibverify(const Class* klass) {
  return beingVerified != nullptr && beingVerified->holder == klass ? *beingVerified : *klass->original;
}

Result<void> runLibverify(Thread& self, ClassVersion& version) {
  Class* klass = version.holder;
  constexpr jboolean kAccepted = 1, kOutOfMemory = 2, kBadFormat = 3;
  using Verify = jboolean (*)(JniEnvironment*, jclass, char* message, jint size, jint majorVersion);
  static const auto kVerify = []() -> Verify {
    void* library = dlopen((boot_image::javaHome() + "/lib/libverify.so").c_str(), RTLD_NOW);
    return library != nullptr ? reinterpret_cast<Verify>(dlsym(library, "VerifyClassForMajorVersion")) : nullptr;
  }();
  if (kVerify == nullptr)
    return raise(self, Error::Verify, "Could not load libverify.so for {}", klass->externalName());

  HandleScope scope(self);
  LocalFrameScope frame(self.jni, self.handles.top);
  auto* mirror = reinterpret_cast<jclass>(self.handle(klass->mirror().get()).slot());
  std::string message(klass->name.size() + 1024, '\0');
  const ClassVersion* outer = std::exchange(beingVerified, &version);
  jboolean outcome = [&] {
    SafeScope safe(self);
    return kVerify(&self.jni, mirror, message.data(), static_cast<jint>(message.size()), version.pool->majorVersion);
  }();
  beingVerified = outer;
  if (self.hasException()) return Thrown{};
  if (outcome == kAccepted) return {};
  message.resize(std::strlen(message.c_str()));
  if (outcome == kOutOfMemory) return raiseOutOfMemory(self, message);
  return raiseMessage(self, outcome == kBadFormat ? Error::ClassFormat : Error::Verify, message);
}

}  // namespace moka
