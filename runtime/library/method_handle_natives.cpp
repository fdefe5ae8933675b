// java.lang.invoke.MethodHandleNatives.
#include "runtime/bytecode/constant_pool.h"
#include "runtime/code/assumptions.h"
#include "runtime/code/dispatch_tables.h"
#include "runtime/heap/values.h"
#include "runtime/library/bindings.h"
#include "runtime/library/member_name.h"
#include "runtime/library/members.h"
#include "runtime/library/support.h"
#include "runtime/link/boxing.h"
#include "runtime/link/resolution.h"

namespace moka::library {
namespace {

// The bits of MemberName.flags that lie above the member's modifiers.
constexpr int32_t kIsMethod = 0x10000, kIsConstructor = 0x20000, kIsField = 0x40000, kCallerSensitive = 0x100000,
                  kTrustedFinal = 0x200000, kHidden = 0x400000;
constexpr int kKindShift = 24;
constexpr int32_t kPublicLookupMode = 0x20;  // Lookup.UNCONDITIONAL.

int32_t flagsOf(Handle member) { return member->at<int32_t>(offsets.MemberName_flags); }
HandleKind kindOf(Handle member) { return static_cast<HandleKind>(flagsOf(member) >> kKindShift & 0xF); }
bool isField(Handle member) { return (flagsOf(member) & kIsField) != 0; }
Field* fieldOfMember(Handle member) { return member->at<Field*>(offsets.MemberName_vmtarget); }

int32_t memberFlagsOf(const Method& method) {
  return (method.flags & kMethodModifiers) | (method.isConstructor() ? kIsConstructor : kIsMethod) |
         (method.has(Trait::CallerSensitive) ? kCallerSensitive : 0);
}

void setTarget(Handle member, void* target, Class* holder, int32_t flags, HandleKind kind) {
  member->at<void*>(offsets.MemberName_vmtarget) = target;
  member->at<int32_t>(offsets.MemberName_flags) = flags | static_cast<int32_t>(kind) << kKindShift;
  heap::store(member.get(), offsets.MemberName_clazz, holder->mirror().get());
}

void setMemberField(Handle member, Field& field, bool isSetter) {
  using enum HandleKind;
  HandleKind kind = field.isStatic() ? (isSetter ? PutStatic : GetStatic) : (isSetter ? PutField : GetField);
  int32_t flags = (field.flags & kFieldModifiers) | kIsField | (isTrustedFinal(field) ? kTrustedFinal : 0);
  setTarget(member, &field, field.holder, flags, kind);
}

// Fills in a MemberName from a reflected field, method or constructor. A signature-polymorphic method is left
// unresolved, which tells the JDK to link it by itself.
Result<void> initFromReflection(Thread& self, Handle member, Handle reflected) {
  if (!member || !reflected) return raise(self, Error::NullPointer);
  if (reflected->klass()->name == "java/lang/reflect/Field") {
    setMemberField(member, *fieldOf(self, reflected), false);
    return {};
  }
  Method* method = methodOf(self, reflected);
  MOKA_TRY(ensureLinked(self, method->holder));
  if (!method->has(Trait::SignaturePolymorphic)) setMemberMethod(member, *method, method->holder, true);
  return {};
}

// Fills in the missing name and type of a resolved MemberName. The type is stored as a descriptor, which the JDK
// parses.
Result<void> expand(Thread& self, Handle member) {
  if (!member || methodOfMember(member) == nullptr) return raise(self, Error::Internal, "nothing to expand");
  std::string_view name = isField(member) ? fieldOfMember(member)->name : methodOfMember(member)->name;
  std::string_view type = isField(member) ? fieldOfMember(member)->descriptor : methodOfMember(member)->descriptor;
  for (auto [offset, text] : {std::pair(offsets.MemberName_name, name), std::pair(offsets.MemberName_type, type)}) {
    if (heap::load(member.get(), offset) != nullptr) continue;
    Handle string = MOKA_TRY(internString(self, text));
    heap::store(member.get(), offset, string.get());
  }
  return {};
}

struct MemberReference {
  Class* klass;
  std::string name;
  std::string descriptor;
  HandleKind kind;
};

// Resolves a MemberName to a method, with the checks that the invoke bytecode of the same kind would make.
Result<void> linkMethod(Thread& self, Handle member, const MemberReference& reference, Class* caller) {
  using enum HandleKind;
  auto& [klass, name, descriptor, kind] = reference;
  if (kind == (klass->isInterface() ? InvokeVirtual : InvokeInterface)) {
    return raise(self, Error::IncompatibleClassChange, "Found {} {}, but {} was expected",
                 klass->isInterface() ? "interface" : "class", klass->externalName(),
                 klass->isInterface() ? "class" : "interface");
  }
  Method* method = MOKA_TRY(resolveMethod(self, caller, klass, name, descriptor));
  bool isConstructor = (flagsOf(member) & kIsConstructor) != 0;
  bool isLinkedByJdk = method->has(Trait::SignaturePolymorphic) && method->kind == MethodKind::Native;
  if (isLinkedByJdk || method->isClassInitializer() || method->isConstructor() != isConstructor ||
      (isConstructor && method->holder != klass)) {
    return raise(self, Error::NoSuchMethod, "{}.{}{}", klass->externalName(), name, descriptor);
  }
  if (method->isStatic() != (kind == InvokeStatic)) {
    return raise(self, Error::IncompatibleClassChange, "Expected {} method '{}'",
                 kind == InvokeStatic ? "static" : "instance not static", method->externalName());
  }
  if (kind == InvokeSpecial && !isConstructor) {
    if (caller != nullptr) method = MOKA_TRY(resolveSpecial(self, caller, klass, method));
    if (method->isAbstract()) return raise(self, Error::AbstractMethod, "'{}'", method->externalName());
  }
  MOKA_TRY(ensureLinked(self, method->holder));
  setMemberMethod(member, *method, klass, kind == InvokeVirtual || kind == InvokeInterface);
  return {};
}

// Resolves a MemberName to a field. It makes no access check, because the JDK does that itself.
Result<void> linkField(Thread& self, Handle member, const MemberReference& reference) {
  Field* field = MOKA_TRY(resolveField(self, nullptr, reference.klass, reference.name, reference.descriptor));
  setMemberField(member, *field, reference.kind == HandleKind::PutField || reference.kind == HandleKind::PutStatic);
  return {};
}

Result<Handle> resolve(Thread& self, Handle member, Handle caller, int32_t lookupMode, bool isSpeculative) {
  if (!member) return raise(self, Error::Internal, "mname is null");
  if (methodOfMember(member) != nullptr) return member;
  Object* mirror = heap::load(member.get(), offsets.MemberName_clazz);
  Object* name = heap::load(member.get(), offsets.MemberName_name);
  Object* type = heap::load(member.get(), offsets.MemberName_type);
  if (mirror == nullptr || name == nullptr || type == nullptr)
    return raise(self, Error::IllegalArgument, "nothing to resolve");

  MemberReference reference{classOfMirror(mirror), toUtf8(name), descriptorOfType(type), kindOf(member)};
  if (reference.klass->isPrimitive()) {
    return raiseMessage(self, isField(member) ? Error::NoSuchField : Error::NoSuchMethod, reference.name);
  }
  MOKA_TRY(ensureLinked(self, reference.klass));
  // Return early for a speculative lookup that will fail. The JDK searches for each lambda form among its pregenerated
  // ones, so misses are common and must not cost an exception.
  if (isSpeculative && !isField(member) && reference.klass != classes.MethodHandle &&
      lookupMethod(reference.klass, reference.name, reference.descriptor) == nullptr) {
    return Handle();
  }

  // A public lookup is resolved without a caller: it puts no constraint on its class's loader, and the JDK checks its
  // access.
  Class* from = caller && lookupMode != kPublicLookupMode ? classOf(caller) : nullptr;
  if (isField(member) ? linkField(self, member, reference) : linkMethod(self, member, reference, from)) return member;
  if (!isSpeculative) return Thrown{};
  self.pendingException = nullptr;
  return Handle();
}

Result<Field*> resolvedField(Thread& self, Handle member) {
  if (member && isField(member) && fieldOfMember(member) != nullptr) return fieldOfMember(member);
  return raise(self, Error::Internal, "a resolved field is required");
}

Result<int64_t> fieldOffset(Thread& self, Handle member) { return MOKA_TRY(resolvedField(self, member))->offset; }
Result<Handle> fieldBase(Thread& self, Handle member) {
  return MOKA_TRY(resolvedField(self, member))->holder->mirror();
}

// Returns {offset, holder} for a field, and {table index, the MemberName} for a method. Only the JDK's assertions read
// it.
Result<Handle> getMemberVmInfo(Thread& self, Handle member) {
  int64_t index = -1;
  if (isField(member)) {
    index = fieldOfMember(member)->offset;
  } else if (kindOf(member) == HandleKind::InvokeVirtual || kindOf(member) == HandleKind::InvokeInterface) {
    index = methodOfMember(member)->tableIndex;
  }
  Handle boxedIndex = MOKA_TRY(box(self, BasicType::Long, index));
  return newArrayFrom(self, classes.Object,
                      {boxedIndex, isField(member) ? fieldOfMember(member)->holder->mirror() : member});
}

}  // namespace

std::string descriptorOfType(Object* type) {
  if (type->klass() == classes.Class) return classOfMirror(type)->descriptor();
  if (type->klass() == classes.String) return toUtf8(type);
  static const int32_t returnOffset = requiredOffset(classes.MethodType, "rtype");
  static const int32_t parametersOffset = requiredOffset(classes.MethodType, "ptypes");
  Object* parameters = heap::load(type, parametersOffset);
  std::string descriptor = "(";
  for (int32_t i = 0; i < parameters->length(); i++) descriptor += descriptorOfType(heap::loadElement(parameters, i));
  return descriptor + ")" + descriptorOfType(heap::load(type, returnOffset));
}

int32_t frameFlagsOf(const Method& method) { return memberFlagsOf(method) | (method.has(Trait::Hidden) ? kHidden : 0); }

void setMemberMethod(Handle memberName, Method& method, Class* named, bool dispatches) {
  Class* holder = method.holder;
  HandleKind kind = method.isStatic() ? HandleKind::InvokeStatic : HandleKind::InvokeSpecial;
  if (dispatches && !method.cannotBeOverridden()) {
    // An interface's method that is named through a class is treated as a virtual method of that class.
    if (holder->isInterface() && !named->isInterface()) holder = named;
    kind = holder->isInterface() ? HandleKind::InvokeInterface : HandleKind::InvokeVirtual;
  }
  setTarget(memberName, &method, holder, memberFlagsOf(method), kind);
}

void bindMethodHandleNatives() {
  constexpr std::string_view kNatives = "java/lang/invoke/MethodHandleNatives";
  bindNative<doNothing>(kNatives, "registerNatives");
  bindNative<initFromReflection>(kNatives, "init");
  bindNative<expand>(kNatives, "expand");
  bindNative<resolve>(kNatives, "resolve");
  bindNative<fieldOffset>(kNatives, "objectFieldOffset");
  bindNative<fieldOffset>(kNatives, "staticFieldOffset");
  bindNative<fieldBase>(kNatives, "staticFieldBase");
  bindNative<getMemberVmInfo>(kNatives, "getMemberVMInfo");
  bindNative<setCallSiteTarget>(kNatives, "setCallSiteTargetNormal");
  bindNative<setCallSiteTarget>(kNatives, "setCallSiteTargetVolatile");
  // These two have nothing to do: the VM keeps no data in a call site's context, and offers no constants for the JDK's
  // assertions to compare.
  bindNative<doNothing>(kNatives, "clearCallSiteContext");
  bindNative<doNothing>(kNatives, "getNamedCon");
}

}  // namespace moka::library
