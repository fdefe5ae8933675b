// A method, with the cells through which every tier calls it.
#pragma once

#include <atomic>
#include <string>

#include "runtime/object/class_version.h"

namespace moka {

class CompiledMethod;
class MethodProfile;
class SlotLiveness;
struct JniEnvironment;
struct Site;
struct TierState;

using CodeAddress = const uint8_t*;

// Runs a native method. Argument slot i is at arguments[-i]. The result is returned as its bits.
using NativeInvoker = uint64_t (*)(Thread& self, Method& method, Slot* arguments);

// Calls a JNI function, with the parameters that start at that slot: see jni_stubs.h.
using JniStub = uint64_t (*)(JniEnvironment* env, Object** receiverOrClass, Slot* parameters, void* function);

enum class MethodKind : uint8_t {
  Bytecode,
  Native,    // Also a method with bytecode that the VM replaces in all tiers: see bindNative().
  Abstract,  // A call throws AbstractMethodError.
  // Stand-ins in dispatch tables for a selection that fails.
  ConflictingDefaults,
  NotPublic,
  Deleted,  // The stand-in body of a method that a redefinition has deleted. A call throws NoSuchMethodError.
  // The primitives of java.lang.invoke, one method for each erased signature.
  InvokeBasic,
  LinkToStatic,
  LinkToSpecial,
  LinkToVirtual,
  LinkToInterface,
  LinkToNative,
};

// The JDK's annotations for the VM, and what the VM finds out itself.
enum class Trait : uint16_t {
  CallerSensitive = 1 << 0,
  CompiledLambdaForm = 1 << 1,
  Hidden = 1 << 2,  // Left out of stack traces, like all methods of a hidden class.
  ForceInline = 1 << 3,
  DontInline = 1 << 4,
  IntrinsicCandidate = 1 << 5,
  Scoped = 1 << 6,
  SignaturePolymorphic = 1 << 7,
  ReservedStackAccess = 1 << 8,   // See stack_check.cpp.
  ChangesCurrentThread = 1 << 9,  // Thread.currentThread() may give several results during one call of it.
};

struct ExceptionHandler {
  uint16_t start;
  uint16_t end;
  uint16_t target;
  uint16_t classIndex;  // Zero catches everything.
};

struct Method {
  static constexpr int32_t kNoTableIndex = -1;

  // The entry cells: where interpreted and compiled callers jump to. Both expect the Method in the method register: see
  // calling_convention.h.
  std::atomic<CodeAddress> interpretedEntry;
  std::atomic<CodeAddress> compiledEntry;

  // The interpreter counts these down, and tells Tiering when one goes below zero. They start at zero.
  int32_t invocationBudget;
  int32_t backEdgeBudget;

  // The interpreter's own copy of the bytecode, and a Site for each bytecode that needs linking. prepareMethod() makes
  // both.
  Low<uint8_t> quickCode;
  Low<Site> sites;
  uint16_t siteCount;
  bool hasMonitors;  // Is synchronized, or has a monitorenter or monitorexit.

  MethodKind kind;
  Low<MethodProfile> profile;  // Null until profiling starts. From then on the interpreter adds to it.
  Low<Class> holder;
  int32_t tableIndex;  // In the vtable, or for an interface's method in Supertype::methods.

  uint16_t flags;
  uint16_t traits;
  uint16_t argumentSlots;  // Including the receiver.
  uint16_t maxLocals;      // At least argumentSlots.
  uint16_t maxStack;
  uint16_t codeLength;
  uint16_t handlerCount;
  BasicType returnType;
  bool wasRecalled;  // The AOT cache has been asked for its profile.
  uint32_t signatureHash;
  Low<const uint8_t> codeStart;  // As in the class file, where the exception table and attributes follow.
  Attributes attributes;

  // A Method is one body, from one version of its class: see class_version.h.
  Low<ClassVersion> version;
  Low<Method> firstBody;    // The method's identity, unless this is it.
  Low<Method> replacement;  // In an identity whose class has been redefined: the current body.
  uint16_t generation;      // Equal in bodies whose bytecodes are equivalent.
  // How many things this body needs that only the interpreter does, such as reports to a debugger. While there are any,
  // it is neither compiled nor inlined.
  uint16_t reasonsToInterpret;
  Low<uint8_t> stops;  // Null, or for each bci the reasons to stop there: see runtime/exec/debugging/interests.h.

  std::string_view name;
  std::string_view descriptor;

  std::atomic<CompiledMethod*> compiled;  // What the entry cells lead to, if not the interpreter.
  TierState* tierState;                   // Belongs to Tiering.
  std::atomic<const SlotLiveness*> cachedLiveness;
  NativeInvoker nativeInvoker;
  std::atomic<void*> jniFunction;
  std::atomic<JniStub> jniStub;

  bool isStatic() const { return (flags & access::kStatic) != 0; }
  bool isPublic() const { return (flags & access::kPublic) != 0; }
  bool isPrivate() const { return (flags & access::kPrivate) != 0; }
  bool isFinal() const { return (flags & access::kFinal) != 0; }
  bool isNative() const { return (flags & access::kNative) != 0; }
  bool isAbstract() const { return (flags & access::kAbstract) != 0; }
  bool isSynchronized() const { return (flags & access::kSynchronized) != 0; }
  bool isConstructor() const { return name == "<init>"; }
  bool isClassInitializer() const { return name == "<clinit>"; }
  bool has(Trait trait) const { return (traits & static_cast<uint16_t>(trait)) != 0; }
  bool cannotBeOverridden() const {
    return isStatic() || isPrivate() || isFinal() || holder->isFinal() || name[0] == '<';
  }

  Method& identity() { return firstBody != nullptr ? *firstBody : *this; }
  // The body that a new call of the method runs.
  Method& current() { return identity().replacement != nullptr ? *identity().replacement : identity(); }
  bool isDeleted() { return current().kind == MethodKind::Deleted; }
  bool isCurrent() const { return version == holder->current; }
  // Whether a redefinition has replaced it by a body with other bytecodes.
  bool isObsolete() { return generation != current().generation; }
  ConstantPool& pool() const { return *version->pool; }
  ClassGroup& group() const { return *version->group; }

  Signature signature() const { return {name, descriptor, signatureHash}; }
  Bytes code() const { return {codeStart.get(), codeLength}; }
  Bytes handlerTable() const { return {codeStart.get() + codeLength + 2, size_t{handlerCount} * 8}; }
  ExceptionHandler handler(int index) const {
    const uint8_t* row = &handlerTable()[static_cast<size_t>(index) * 8];
    return {readU2(row), readU2(row + 2), readU2(row + 4), readU2(row + 6)};
  }

  // These find an attribute of the method, or of its Code attribute. See Attributes::find().
  Bytes attribute(std::string_view attributeName) const;
  Attributes codeAttributes() const;
  Bytes codeAttribute(std::string_view attributeName) const;
  // Whether the bytecode contains jsr or jsr_w.
  bool callsSubroutines() const;
  int lineAt(int bci) const;  // The source line: -1 if unknown, and -2 in a native method.
  // Which slots hold live references at each bytecode. It is computed on first use, and malformed code is fatal.
  const SlotLiveness& liveness();
  const SlotLiveness* tryLiveness();  // Null if the code is malformed or too complex.
  std::string externalName() const;   // "int p.C.m(java.lang.String)", as in error messages.
  std::string shortName() const;      // "p.C::m".
};

uint32_t signatureHashOf(std::string_view name, std::string_view descriptor);

}  // namespace moka
