#include "runtime/link/method_handles.h"

#include <unordered_map>

#include "runtime/base/mutex.h"
#include "runtime/bytecode/constant_pool.h"
#include "runtime/bytecode/descriptor.h"
#include "runtime/code/interpreter_entries.h"
#include "runtime/heap/allocation.h"
#include "runtime/heap/strings.h"
#include "runtime/heap/values.h"
#include "runtime/link/boxing.h"
#include "runtime/link/constants.h"
#include "runtime/link/errors.h"
#include "runtime/link/initialization.h"
#include "runtime/link/java_calls.h"
#include "runtime/link/loader.h"
#include "runtime/link/resolution.h"
#include "runtime/object/heap.h"
#include "runtime/object/well_known.h"

namespace moka {
namespace {

constexpr std::pair<std::string_view, MethodKind> kPrimitives[] = {
    {"invokeBasic", MethodKind::InvokeBasic},         {"linkToStatic", MethodKind::LinkToStatic},
    {"linkToSpecial", MethodKind::LinkToSpecial},     {"linkToVirtual", MethodKind::LinkToVirtual},
    {"linkToInterface", MethodKind::LinkToInterface}, {"linkToNative", MethodKind::LinkToNative},
};

// Reduces each type in a descriptor to Object, int, long, float, double or void, so that calls can share a primitive.
std::string eraseDescriptor(std::string_view descriptor) {
  auto erased = [](std::string_view type) {
    BasicType basic = stackType(basicTypeOf(type[0]));
    return basic == BasicType::Reference ? "Ljava/lang/Object;" : std::string(1, descriptorChar(basic));
  };
  std::string result = "(";
  for (std::string_view parameter : MethodDescriptor(descriptor)) result += erased(parameter);
  return result + ")" + erased(MethodDescriptor(descriptor).returnDescriptor());
}

Method* makePrimitive(std::string_view name, MethodKind kind, std::string_view descriptor) {
  Arena& arena = Loader::boot().arena;
  auto* method = arena.make<Method>();
  method->kind = kind;
  method->holder = classes.MethodHandle;
  method->version = classes.MethodHandle->original;
  method->tableIndex = Method::kNoTableIndex;
  method->flags = access::kNative | access::kFinal | access::kSynthetic;
  if (kind != MethodKind::InvokeBasic) method->flags |= access::kStatic;
  method->traits = static_cast<uint16_t>(Trait::Hidden);
  method->name = name;
  method->descriptor = arena.copy(descriptor);
  method->signatureHash = signatureHashOf(name, descriptor);
  method->argumentSlots = MethodDescriptor(descriptor).parameterSlots() + (method->isStatic() ? 0 : 1);
  method->maxLocals = method->argumentSlots;
  method->returnType = MethodDescriptor(descriptor).returnType();
  interpreter.resetEntries(*method);
  return method;
}

// A bootstrap method, with the arguments that describe a dynamic constant or call site to it.
struct Bootstrap {
  Handle method;
  Handle name;
  Handle type;
  Handle arguments;  // Null, or an Object[].
};

Result<Handle> typeObject(Thread& self, Class* from, std::string_view descriptor) {
  if (descriptor[0] == '(') return makeMethodType(self, from, descriptor);
  return MOKA_TRY(resolveType(self, from, descriptor))->mirror();
}

Result<Handle> boxedConstant(Thread& self, ClassVersion& from, int index) {
  Value value = MOKA_TRY(resolveConstant(self, from, index));
  bool isDynamic = from.pool->tag(index) == PoolTag::Dynamic;
  return box(self, isDynamic ? basicTypeOf(from.pool->memberDescriptor(index)[0]) : value.type(), value);
}

Result<Bootstrap> resolveBootstrap(Thread& self, ClassVersion& from, int index) {
  // A dynamic constant can be its own argument, so this recursion must end in a StackOverflowError.
  if (reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) < self.os.realStackLimit) return raiseStackOverflow(self);
  const ConstantPool& pool = *from.pool;
  ByteReader in(bootstrapEntry(from, pool.first(index)));
  Bootstrap bootstrap;
  bootstrap.method = MOKA_TRY(resolveConstant(self, from, in.u2())).asHandle();
  bootstrap.name = MOKA_TRY(internString(self, pool.memberName(index)));
  bootstrap.type = MOKA_TRY(typeObject(self, from.holder, pool.memberDescriptor(index)));
  int count = in.u2();
  if (count > 0) bootstrap.arguments = MOKA_TRY(newArray(self, classes.ObjectArray, count));
  for (int i = 0; i < count; i++) {
    Handle argument = MOKA_TRY(boxedConstant(self, from, in.u2()));
    heap::storeElement(bootstrap.arguments.get(), i, argument.get());
  }
  return bootstrap;
}

// Resolves the member of a method handle constant as a bytecode would (JVMS 5.4.3.5), and then returns its type: a
// Class or a MethodType. As in HotSpot, a field's type may be one that `from` cannot access.
Result<Handle> resolveMemberAndType(Thread& self, ClassVersion& from, int member, HandleKind kind) {
  std::string_view descriptor = from.pool->memberDescriptor(member);
  if (from.pool->tag(member) == PoolTag::FieldRef) {
    MOKA_TRY(resolveField(self, from, member));
    return MOKA_TRY(loadType(self, *from.holder->loader, descriptor))->mirror();
  }
  Method* method = MOKA_TRY(resolveMethod(self, from, member));
  if (method->isStatic() != (kind == HandleKind::InvokeStatic)) {
    return raise(self, Error::IncompatibleClassChange, "Expected {} method '{}'",
                 method->isStatic() ? "instance not static" : "static", method->externalName());
  }
  if (kind == HandleKind::InvokeSpecial) {
    Class* named = MOKA_TRY(resolveClass(self, from, from.pool->classIndex(member)));
    MOKA_TRY(resolveSpecial(self, from.holder, named, method));
  }
  return makeMethodType(self, from.holder, descriptor);
}

// Calls linkCallSite or linkDynamicConstant of MethodHandleNatives. Only the first takes an `appendix`.
Result<Value> callLinker(Thread& self, std::string_view name, ClassVersion& from, int index, Handle appendix) {
  Bootstrap bootstrap = MOKA_TRY(resolveBootstrap(self, from, index));
  std::vector<Value> arguments = {from.holder->mirror(), bootstrap.method, bootstrap.name, bootstrap.type,
                                  bootstrap.arguments};
  if (jdk.linkersTakePoolIndex) arguments.insert(arguments.begin() + 1, index);
  if (appendix) arguments.emplace_back(appendix);
  std::string descriptor =
      fmt::format("({0}{1}{0}{0}{0}{0}{2}", "Ljava/lang/Object;", jdk.linkersTakePoolIndex ? "I" : "",
                  appendix ? "[Ljava/lang/Object;)Ljava/lang/invoke/MemberName;" : ")Ljava/lang/Object;");
  MOKA_TRY(ensureInitialized(self, classes.MethodHandleNatives));
  return callMethod(self, requiredMethod(classes.MethodHandleNatives, name, descriptor), arguments);
}

Invoker invokerOf(Thread& self, Value memberName, Handle appendixBox) {
  return {memberName.asHandle()->at<Method*>(offsets.MemberName_vmtarget),
          self.handle(heap::loadElement(appendixBox.get(), 0))};
}

}  // namespace

// Returns the bytes of the BootstrapMethods attribute from entry `number` on. The entries vary in length, so the first
// call builds a table of their offsets. Racing threads build equal tables, and either may be kept.
Bytes bootstrapEntry(ClassVersion& from, int number) {
  Bytes attribute = from.attribute("BootstrapMethods");
  if (from.bootstrapOffsets == nullptr) {
    ByteReader in(attribute);
    std::span<uint32_t> starts = from.group->arena.array<uint32_t>(in.u2());
    for (uint32_t& start : starts) {
      start = in.position() - attribute.data();
      in.skip(2);
      in.skip(size_t{2} * in.u2());
    }
    from.bootstrapOffsets = starts.data();
  }
  return attribute.subspan(from.bootstrapOffsets.get()[number]);
}

Method* findSignaturePolymorphic(Class* klass, std::string_view name) {
  if (klass != classes.MethodHandle && klass != classes.VarHandle) return nullptr;
  for (Method& method : klass->methods) {
    if (method.has(Trait::SignaturePolymorphic) && method.name == name) return &method;
  }
  return nullptr;
}

Method* invokePrimitive(std::string_view name, std::string_view descriptor) {
  static Mutex mutex{LockRank::Linking};
  static std::unordered_map<std::string, Method*> made;
  for (auto [primitiveName, kind] : kPrimitives) {
    if (name != primitiveName) continue;
    std::string erased = eraseDescriptor(descriptor);
    std::lock_guard lock(mutex);
    Method*& method = made[std::string(name) + erased];
    if (method == nullptr) method = makePrimitive(primitiveName, kind, erased);
    return method;
  }
  return nullptr;
}

Method* newDowncallMethod(std::string_view descriptor) {
  return makePrimitive("downcall", MethodKind::Native, descriptor);
}

Result<Handle> makeMethodType(Thread& self, Class* from, std::string_view descriptor) {
  if (self.isQuiet) return Thrown{};
  MethodDescriptor parsed(descriptor);
  Handle parameters = MOKA_TRY(newArrayOf(self, classes.Class, parsed.parameterCount()));
  int index = 0;
  for (std::string_view parameter : parsed) {
    Class* type = MOKA_TRY(resolveType(self, from, parameter));
    heap::storeElement(parameters.get(), index++, type->mirror().get());
  }
  Class* result = MOKA_TRY(resolveType(self, from, parsed.returnDescriptor()));
  return MOKA_TRY(callStatic(self, classes.MethodHandleNatives, "findMethodHandleType",
                             "(Ljava/lang/Class;[Ljava/lang/Class;)Ljava/lang/invoke/MethodType;",
                             {result->mirror(), parameters}))
      .asHandle();
}

Result<Invoker> linkCallSite(Thread& self, ClassVersion& from, int index) {
  if (self.isQuiet) return Thrown{};
  Handle appendix = MOKA_TRY(newArray(self, classes.ObjectArray, 1));
  return invokerOf(self, MOKA_TRY(callLinker(self, "linkCallSite", from, index, appendix)), appendix);
}

Result<Invoker> linkPolymorphicCall(Thread& self, ClassVersion& from, int index) {
  const ConstantPool& pool = *from.pool;
  Class* klass = MOKA_TRY(resolveClass(self, from, pool.classIndex(index)));
  Handle type = MOKA_TRY(makeMethodType(self, from.holder, pool.memberDescriptor(index)));
  Handle name = MOKA_TRY(internString(self, pool.memberName(index)));
  Handle appendix = MOKA_TRY(newArray(self, classes.ObjectArray, 1));
  Value memberName = MOKA_TRY(callStatic(
      self, classes.MethodHandleNatives, "linkMethod",
      "(Ljava/lang/Class;ILjava/lang/Class;Ljava/lang/String;Ljava/lang/Object;[Ljava/lang/Object;)"
      "Ljava/lang/invoke/MemberName;",
      {from.holder->mirror(), static_cast<int32_t>(HandleKind::InvokeVirtual), klass->mirror(), name, type, appendix}));
  return invokerOf(self, memberName, appendix);
}

Result<Handle> makeMethodHandleConstant(Thread& self, ClassVersion& from, int index) {
  const ConstantPool& pool = *from.pool;
  int member = pool.handleMember(index);
  Class* klass = MOKA_TRY(resolveClass(self, from, pool.classIndex(member)));
  Handle type = MOKA_TRY(resolveMemberAndType(self, from, member, pool.handleKind(index)));
  Handle name = MOKA_TRY(internString(self, pool.memberName(member)));
  return MOKA_TRY(callStatic(self, classes.MethodHandleNatives, "linkMethodHandleConstant",
                             "(Ljava/lang/Class;ILjava/lang/Class;Ljava/lang/String;Ljava/lang/Object;)"
                             "Ljava/lang/invoke/MethodHandle;",
                             {from.holder->mirror(), static_cast<int32_t>(pool.handleKind(index)), klass->mirror(),
                              name, type}))
      .asHandle();
}

Result<Handle> makeDynamicConstant(Thread& self, ClassVersion& from, int index) {
  return MOKA_TRY(callLinker(self, "linkDynamicConstant", from, index, Handle())).asHandle();
}

}  // namespace moka
