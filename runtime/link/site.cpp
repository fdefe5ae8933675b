#include "runtime/link/site.h"

#include <algorithm>

#include "runtime/base/mutex.h"
#include "runtime/bytecode/bytecodes.h"
#include "runtime/bytecode/constant_pool.h"
#include "runtime/bytecode/descriptor.h"
#include "runtime/code/dispatch_tables.h"
#include "runtime/link/errors.h"
#include "runtime/link/failures.h"
#include "runtime/link/final_fields.h"
#include "runtime/link/initialization.h"
#include "runtime/link/loader.h"
#include "runtime/link/metaspace.h"
#include "runtime/link/method_handles.h"
#include "runtime/link/resolution.h"
#include "runtime/link/unloading.h"
#include "runtime/thread/keep_loaded.h"

namespace moka {
namespace {

// Held to prepare a method, and to fill a site.
Mutex publicationMutex{LockRank::Linking};

bool hasSite(Instruction instruction) {
  return instruction.info().has(BytecodeInfo::kUsesPool) && instruction.opcode() > Bytecode::ldc2_w;
}

// What linking found, before it is published in the Site.
struct Resolved {
  Class* klass = nullptr;
  Field* field = nullptr;
  Method* method = nullptr;
  Dispatch dispatch = Dispatch::Direct;
  bool checksReceiver = false;
  Handle appendix;
};

Result<Resolved> linkField(Thread& self, Method& caller, Instruction instruction) {
  Class* from = caller.holder;
  Bytecode opcode = instruction.opcode();
  Field* field = MOKA_TRY(resolveField(self, *caller.version, instruction.poolIndex()));
  bool isStatic = opcode == Bytecode::getstatic || opcode == Bytecode::putstatic;
  const char* kind = isStatic ? "static" : "non-static";
  if (field->isStatic() != isStatic) {
    return raise(self, Error::IncompatibleClassChange, "Expected {} field {}.{}", kind, field->holder->externalName(),
                 field->name);
  }
  if (field->isFinal() && (opcode == Bytecode::putfield || opcode == Bytecode::putstatic)) {
    if (field->holder != from) {
      return raise(
          self, Error::IllegalAccess,
          "Update to {} final field {}.{} attempted from a different class ({}) than the field's declaring class", kind,
          field->holder->externalName(), field->name, from->externalName());
    }
    if (caller.pool().majorVersion >= kFirstVersionWithStrictFinals && !isInitializerOf(caller, isStatic)) {
      return raise(
          self, Error::IllegalAccess,
          "Update to {} final field {}.{} attempted from a different method ({}) than the initializer method {} ", kind,
          from->externalName(), field->name, caller.name, isStatic ? "<clinit>" : "<init>");
    }
  }
  Resolved target;
  target.klass = field->holder;
  target.field = field;
  return target;
}

Result<Resolved> linkInvoker(Thread& self, Invoker invoker) {
  keepLoaded(self, invoker.method->holder);
  MOKA_TRY(ensureInitialized(self, invoker.method->holder));
  MOKA_TRY(metaspace::checkRoomToRun(self));
  Resolved target;
  target.klass = invoker.method->holder;
  target.method = invoker.method;
  target.appendix = invoker.appendix;
  return target;
}

Result<Resolved> linkCall(Thread& self, ClassVersion& from, Instruction instruction) {
  Bytecode opcode = instruction.opcode();
  int index = instruction.poolIndex();
  Class* named = MOKA_TRY(resolveClass(self, from, from.pool->classIndex(index)));
  bool mustBeInterface = opcode == Bytecode::invokeinterface;
  if ((mustBeInterface || opcode == Bytecode::invokevirtual) && named->isInterface() != mustBeInterface) {
    return raise(self, Error::IncompatibleClassChange, "Found {} {}, but {} was expected",
                 mustBeInterface ? "class" : "interface", named->externalName(),
                 mustBeInterface ? "interface" : "class");
  }
  Method* method = MOKA_TRY(resolveMethod(self, from, index));
  if (method->has(Trait::SignaturePolymorphic) && opcode == Bytecode::invokevirtual) {
    return linkInvoker(self, MOKA_TRY(linkPolymorphicCall(self, from, index)));
  }
  if (method->isStatic() != (opcode == Bytecode::invokestatic)) {
    return raise(self, Error::IncompatibleClassChange, "{} method '{}'",
                 opcode == Bytecode::invokestatic    ? "Expected static"
                 : opcode == Bytecode::invokevirtual ? "Expecting non-static"
                                                     : "Expected instance not static",
                 method->externalName());
  }

  Resolved target;
  target.method = method;
  target.klass = method->holder;
  if (opcode == Bytecode::invokespecial) {
    target.method = MOKA_TRY(resolveSpecial(self, from.holder, named, method));
    target.checksReceiver = from.holder->isInterface() && !method->isConstructor();
    if (target.checksReceiver) target.klass = from.holder;
  } else if (opcode != Bytecode::invokestatic) {
    if (mustBeInterface) target.klass = named;
    if (method->cannotBeOverridden()) {
      target.checksReceiver = mustBeInterface;
    } else if (method->holder->isInterface()) {
      target.dispatch = Dispatch::Interface;
    } else {
      target.dispatch = Dispatch::Virtual;
      target.checksReceiver = mustBeInterface;
    }
  }
  return target;
}

Result<Resolved> linkType(Thread& self, ClassVersion& from, Instruction instruction) {
  Resolved target;
  target.klass = MOKA_TRY(resolveClass(self, from, instruction.poolIndex()));
  if (instruction.opcode() == Bytecode::anewarray) target.klass = MOKA_TRY(arrayClassOf(self, target.klass));
  if (instruction.opcode() == Bytecode::new_ && target.klass->isAbstract()) {
    return raiseMessage(self, Error::Instantiation, target.klass->externalName());
  }
  return target;
}

// Copies what linking found into the site, and marks it Linked. If another thread was faster, its result stays.
void publish(ClassVersion& from, Instruction instruction, const Resolved& target, Site& site) {
  std::lock_guard lock(publicationMutex);
  if (site.state != SiteState::Unlinked) return;
  site.klass = target.klass;
  if (Field* field = target.field) {
    site.field = field;
    site.type = field->type;
    site.offset = field->offset;
    site.isVolatile = field->isVolatile();
    if (field->isStatic()) site.root = field->holder->mirrorSlot;
  } else if (Method* method = target.method) {
    site.method = method;
    site.type = MethodDescriptor(from.pool->memberDescriptor(instruction.poolIndex())).returnType();
    site.dispatch = target.dispatch;
    site.checksReceiver = target.checksReceiver;
    site.isInterfaceCall = instruction.opcode() == Bytecode::invokeinterface;
    site.argumentSlots = method->argumentSlots - (target.appendix ? 1 : 0);
    from.group->dependOn(method->holder);  // The JDK's invokers are in hidden classes, which could be unloaded.
    if (target.appendix) site.root = from.group->roots.add(target.appendix.get());
    if (target.dispatch == Dispatch::Virtual) site.offset = Class::vtableOffset(method->tableIndex);
    if (target.dispatch == Dispatch::Interface) site.offset = method->tableIndex * sizeof(Low<Method>);
  }
  site.state = SiteState::Linked;
}

Result<void> link(Thread& self, Method& method, Instruction instruction, Site& site) {
  ClassVersion& from = *method.version;
  auto publishTarget = [&](const Resolved& target) { publish(from, instruction, target, site); };
  if (instruction.opcode() == Bytecode::invokedynamic) {
    auto isLinked = [&] { return site.state != SiteState::Unlinked; };
    auto bootstrap = [&]() -> Result<Resolved> {
      return linkInvoker(self, MOKA_TRY(linkCallSite(self, from, instruction.poolIndex())));
    };
    return resolveOnce(self, from, &site, isLinked, bootstrap, publishTarget);
  }
  HandleScope scope(self);
  const BytecodeInfo& info = instruction.info();
  publishTarget(MOKA_TRY(info.has(BytecodeInfo::kInvoke)  ? linkCall(self, from, instruction)
                         : info.has(BytecodeInfo::kField) ? linkField(self, method, instruction)
                                                          : linkType(self, from, instruction)));
  return {};
}

bool initializesClass(Bytecode opcode) {
  return opcode == Bytecode::getstatic || opcode == Bytecode::putstatic || opcode == Bytecode::invokestatic ||
         opcode == Bytecode::new_;
}

}  // namespace

void prepareMethod(Method& method) {
  if (method.quickCode != nullptr) return;
  std::vector<uint16_t> bcis;
  bcis.reserve(method.codeLength / 3);  // No bytecode that has a site is shorter.
  bool hasMonitors = method.isSynchronized();
  for (int bci = 0; bci < method.codeLength;) {
    Instruction instruction(method.code(), bci);
    if (!instruction.isWellFormed()) fatal("malformed bytecode in " + method.externalName());
    if (hasSite(instruction)) bcis.push_back(bci);
    hasMonitors |= instruction.opcode() == Bytecode::monitorenter || instruction.opcode() == Bytecode::monitorexit;
    bci = instruction.nextBci();
  }

  std::lock_guard lock(publicationMutex);
  if (method.quickCode != nullptr) return;
  Arena& arena = method.group().arena;
  std::span<Site> sites = arena.array<Site>(bcis.size());
  for (size_t i = 0; i < bcis.size(); i++) sites[i].bci = bcis[i];
  method.sites = sites.data();
  method.siteCount = sites.size();
  method.hasMonitors = hasMonitors;
  std::span<uint8_t> code = arena.array<uint8_t>(method.codeLength);
  std::ranges::copy(method.code(), code.begin());
  method.quickCode = code.data();
}

Site& siteAt(Method& method, int bci) {
  return *std::ranges::lower_bound(std::span(method.sites.get(), method.siteCount), bci, {}, &Site::bci);
}

Result<Site*> linkSite(Thread& self, Method& method, int bci) {
  Site& site = siteAt(method, bci);
  if (site.state == SiteState::Ready) return &site;
  Instruction instruction(method.code(), bci);
  if (site.state == SiteState::Unlinked) MOKA_TRY(link(self, method, instruction, site));
  if (initializesClass(instruction.opcode())) {
    if (!self.isQuiet) MOKA_TRY(ensureInitialized(self, site.klass));
    if (!site.klass->isInitialized()) return &site;
  }
  site.state = SiteState::Ready;
  return &site;
}

Thrown raiseWrongReceiver(Thread& self, const Site& site, Class* receiver) {
  bool isSuperCall = site.dispatch == Dispatch::Direct && !site.isInterfaceCall;
  if (!isSuperCall) return raiseNotImplemented(self, receiver, site.klass);
  return raise(self, Error::IllegalAccess, "Receiver class {} must be the current class or a subtype of interface {}",
               receiver->externalName(), site.klass->externalName());
}

Result<Method*> selectTarget(Thread& self, const Site& site, Class* receiver) {
  if ((site.checksReceiver || site.dispatch == Dispatch::Interface) && !receiver->isSubtypeOf(site.klass)) {
    return raiseWrongReceiver(self, site, receiver);
  }
  if (site.dispatch == Dispatch::Direct) return site.method.get();
  return site.isInterfaceCall ? selectMethod(receiver, site.method) : selectVirtual(receiver, site.method);
}

}  // namespace moka
