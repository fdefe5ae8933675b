#include "runtime/link/verification.h"

#include "runtime/base/counters.h"
#include "runtime/base/flags.h"
#include "runtime/bytecode/constant_pool.h"
#include "runtime/classfile/verifier.h"
#include "runtime/link/errors.h"
#include "runtime/link/loader.h"
#include "runtime/link/old_verifier.h"
#include "runtime/link/resolution.h"

namespace moka {
namespace {

// Older class files are verified by type inference, in libverify. So is a file of exactly this version that fails the
// type checker.
constexpr int kFirstVersionWithStackMaps = 50;

// Answers the verifier's questions about other classes, by loading them.
class LoadedClasses final : public ClassQuestions {
 public:
  LoadedClasses(Thread& self, Class* klass) : self_(self), klass_(klass), ownName_(nameForVerifiers(klass)) {}

  std::string_view ownName() const { return ownName_; }

  std::optional<bool> isInterface(std::string_view name) override {
    Result<Class*> klass = load(name);
    return klass ? std::optional(klass.value()->isInterface()) : std::nullopt;
  }

  std::optional<bool> isSubclass(std::string_view name, std::string_view superName) override {
    Result<Class*> super = load(superName);
    Result<Class*> klass = super ? load(name) : Thrown{};
    return klass ? std::optional(klass.value()->isSubtypeOf(super.value())) : std::nullopt;
  }

  bool isInheritedProtected(std::string_view className, std::string_view name, std::string_view descriptor) override {
    Class* named = klass_->super;
    while (named != nullptr && named->name != className) named = named->super;
    if (named == nullptr) return false;
    auto isGuarded = [&](const auto* member) {
      return member != nullptr && (member->flags & access::kProtected) != 0 &&
             member->holder->package != klass_->package;
    };
    return descriptor[0] == '(' ? isGuarded(lookupMethod(named, name, descriptor))
                                : isGuarded(lookupField(named, name, descriptor));
  }

 private:
  // Loads a class for the verifier. The class being verified is recognised first, since no loader can find a hidden
  // class by name.
  Result<Class*> load(std::string_view name) {
    return name == ownName_ ? klass_ : loadClass(self_, *klass_->loader, name);
  }

  Thread& self_;
  Class* klass_;
  std::string ownName_;
};

Verdict checkTypes(Thread& self, ClassVersion& version) {
  Class* klass = version.holder;
  HandleScope scope(self);
  LoadedClasses questions(self, klass);
  VerifierInput input{questions.ownName(), klass->super->name, {}, *version.pool, klass->fields, version.methods};
  for (Class* interface : klass->interfaces) input.interfaceNames.push_back(interface->name);
  return verifyClass(input, questions);
}

// Verifies with libverify, and then rejects subroutines that are nested too deeply for the liveness analysis. The
// collector runs that analysis later, when it can no longer fail.
Result<void> verifyByInference(Thread& self, ClassVersion& version) {
  MOKA_TRY(runLibverify(self, version));
  for (Method& method : version.methods) {
    if (method.callsSubroutines() && method.tryLiveness() == nullptr) {
      return raise(self, Error::Verify, "The subroutines of '{}' are too complex", method.externalName());
    }
  }
  return {};
}

// Rejects a method for which the liveness analysis would take too long. The analysis has a row of bits for each
// instruction, and merges it into each handler that covers the instruction. It runs in a collection's pause, where
// nothing can be thrown, so the limit is checked here.
Result<void> checkSizesForLiveness(Thread& self, ClassVersion& version) {
  constexpr uint64_t kMaxSlotVisits = uint64_t{1} << 30;
  constexpr uint64_t kOverheadInSlots = 32;
  for (const Method& method : version.methods) {
    uint64_t bytes = method.codeLength;
    for (int i = 0; i < method.handlerCount; i++) bytes += method.handler(i).end - method.handler(i).start;
    if (bytes * (method.maxLocals + method.maxStack + kOverheadInSlots) <= kMaxSlotVisits) continue;
    return raise(self, Error::Verify, "'{}' is too large: {} bytes of code and handler ranges, with {} frame slots",
                 method.externalName(), bytes, method.maxLocals + method.maxStack);
  }
  return {};
}

}  // namespace

bool verifiesClassesOf(const Loader& loader) {
  return flags::BytecodeVerificationLocal || (flags::BytecodeVerificationRemote && !loader.isBoot());
}

std::string nameForVerifiers(const Class* klass) {
  std::string name(klass->name);
  if (klass->isHidden) name[name.rfind('+')] = '.';
  return name;
}

Result<void> verify(Thread& self, ClassVersion& version) {
  Class* klass = version.holder;
  if (!klass->loader->isBoot()) MOKA_TRY(checkSizesForLiveness(self, version));
  if (klass->super == nullptr || klass->isMagicAccessor || !verifiesClassesOf(*klass->loader)) return {};
  counters::Timer<counters::verificationNanos> timer;
  if (version.pool->majorVersion < kFirstVersionWithStackMaps) return verifyByInference(self, version);
  Verdict verdict = checkTypes(self, version);
  if (verdict) return {};
  if (verdict.error().kind == Rejection::Kind::Unanswered) return Thrown{};
  if (version.pool->majorVersion == kFirstVersionWithStackMaps) return verifyByInference(self, version);
  return raiseMessage(self, verdict.error().kind == Rejection::Kind::VerifyError ? Error::Verify : Error::ClassFormat,
                      verdict.error().message);
}

}  // namespace moka
