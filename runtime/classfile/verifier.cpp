// The type checker. It makes one pass over each method, and simulates each instruction on the types of the locals and
// operands. At branch targets it checks those types against the StackMapTable, so it never has to iterate. Most
// instructions are checked from the stack effect in their row of the bytecode table.
#include "runtime/classfile/verifier.h"

#include <fmt/core.h>

#include <algorithm>

#include "runtime/bytecode/bytecodes.h"
#include "runtime/bytecode/constant_pool.h"
#include "runtime/bytecode/descriptor.h"
#include "runtime/classfile/type_state.h"

namespace moka::verifier {
namespace {

using enum Bytecode;

constexpr Type kInt = Type::of('I');

constexpr int distance(Bytecode from, Bytecode to) { return static_cast<int>(to) - static_cast<int>(from); }

class Verifier : public TypeState {
 public:
  Verifier(const VerifierInput& input, ClassQuestions& questions)
      : TypeState(input, questions),
        questions_(questions),
        object_(types_.object("java/lang/Object")),
        throwable_(types_.object("java/lang/Throwable")),
        thisType_(types_.object(input.name)) {}

  void run() {
    for (const Method& method : input_.methods) {
      if (method.codeStart != nullptr && !hasFailed()) verifyMethod(method);
    }
  }

 private:
  void verifyMethod(const Method& method) {
    beginMethod(method);
    takeArguments();
    verdict_ = maps_.read(method, locals_);
    if (hasFailed()) {
      Rejection rejection = verdict_.error();
      rejection.message +=
          fmt::format(" in method '{}'", externalMethodName(input_.name, method.name, method.descriptor));
      verdict_ = std::move(rejection);
      return;
    }
    checkHandlerTable();
    bool fallsThrough = true;
    for (int bci = 0; bci < method.codeLength && !hasFailed();) {
      beginInstruction(bci);
      if (const StackMaps::Frame* frame = maps_.frameAt(bci)) {
        if (fallsThrough) checkFlowTo(*frame, stack(), "Instruction type does not match stack map at");
        adoptFrame(*frame);
      } else if (!fallsThrough) {
        fail("Expecting a stack map frame", "Expected stackmap frame at this location.");
      }
      if (localsChanged_ || bci == nextHandlerStart_) checkHandlers();
      Instruction instruction(method.code(), bci);
      if (!hasFailed()) execute(instruction);
      fallsThrough = !instruction.info().has(BytecodeInfo::kNoFallThrough);
      bci = instruction.nextBci();
    }
    if (fallsThrough) fail("Control flow falls through code end");
  }

  // Sets the locals to the receiver and the parameters, and notes the result's type.
  void takeArguments() {
    isThisUninitialized_ = method_->isConstructor() && thisType_ != object_;
    if (!method_->isStatic()) locals_.push_back(isThisUninitialized_ ? Type::of(Type::kUninitializedThis) : thisType_);
    std::span<const Type> signature = types_.ofDescriptor(method_->descriptor);
    for (Type type : signature.first(signature.size() - 1)) {
      locals_.push_back(type);
      if (type.isWide()) locals_.push_back(type.secondHalf());
    }
    result_ = signature.back();
    localsChanged_ = true;
  }

  Type caughtBy(ExceptionHandler handler) {
    return handler.classIndex != 0 ? types_.ofClass(handler.classIndex) : throwable_;
  }

  // Checks that each handler covers whole instructions, catches a Throwable, and starts at a declared frame.
  void checkHandlerTable() {
    for (int i = 0; i < method_->handlerCount && !hasFailed(); i++) {
      ExceptionHandler handler = method_->handler(i);
      if (!maps_.isInstruction(handler.start) || !maps_.isInstruction(handler.target) ||
          (handler.end != method_->codeLength && !maps_.isInstruction(handler.end))) {
        verdict_ = Rejection{Rejection::Kind::FormatError,
                             fmt::format("Illegal exception table entry {} in method '{}'", i,
                                         externalMethodName(input_.name, method_->name, method_->descriptor))};
      } else if (!types_.isAssignable(caughtBy(handler), throwable_)) {
        fail(fmt::format("Catch type is not a subclass of Throwable in exception handler {}", handler.target));
      } else if (maps_.frameAt(handler.target) == nullptr) {
        fail(fmt::format("Expecting a stackmap frame at branch target {}", handler.target));
      }
    }
  }

  // Checks that the current locals suit each handler that covers this instruction. A handler is checked where its range
  // begins, and after that only when the locals have changed.
  void checkHandlers() {
    spend(method_->handlerCount);
    nextHandlerStart_ = method_->codeLength;
    for (int i = 0; i < method_->handlerCount && !hasFailed(); i++) {
      ExceptionHandler handler = method_->handler(i);
      if (handler.start > bci_) nextHandlerStart_ = std::min<int>(nextHandlerStart_, handler.start);
      if (handler.start > bci_ || handler.end <= bci_ || (handler.start < bci_ && !localsChanged_)) continue;
      Type caught = caughtBy(handler);
      checkFlowTo(*maps_.frameAt(handler.target), {&caught, 1},
                  "Stack map does not match the one at exception handler");
    }
    localsChanged_ = false;
  }

  // Checks one instruction, and applies its effect to the types.
  void execute(Instruction instruction) {
    Bytecode opcode = instruction.opcode();
    const BytecodeInfo& info = infoOf(opcode);
    if (opcode == jsr || opcode == jsr_w || opcode == ret)
      return fail("Bad instruction", "Subroutines need version 50.");
    if (info.has(BytecodeInfo::kLoadsLocal | BytecodeInfo::kStoresLocal)) return accessLocal(instruction);
    if (info.has(BytecodeInfo::kInvoke)) return invoke(instruction);
    if (info.has(BytecodeInfo::kField)) return accessField(instruction);
    if (info.has(BytecodeInfo::kReturn)) return checkReturn(opcode);
    if (opcode >= ldc && opcode <= ldc2_w) return loadConstant(instruction);
    if (info.has(BytecodeInfo::kUsesPool)) return useClass(instruction);
    if (opcode >= iaload && opcode <= saload) return loadElement(distance(iaload, opcode));
    if (opcode >= iastore && opcode <= sastore) return storeElement(distance(iastore, opcode));
    if (opcode >= Bytecode::pop && opcode <= swap) return rearrangeStack(info);
    switch (opcode) {
      case aconst_null: return pushSlot(Type::of(Type::kNull));
      case athrow: pop(throwable_); return;
      case newarray:
        if (instruction.arrayType() == BasicType::Void) return fail("Illegal primitive array type");
        pop(kInt);
        return pushSlot(Type::of(descriptorChar(instruction.arrayType())).array());
      case arraylength:
        if (Type array = popSlot(); !array.isArray() && !array.is(Type::kNull)) {
          failType("Bad type on operand stack in arraylength", array, "stack", depth_, "an array");
        }
        return pushSlot(kInt);
      default: applyEffect(info);
    }
    if (info.has(BytecodeInfo::kBranch)) branchTo(instruction.branchTarget());
    if (info.has(BytecodeInfo::kSwitch)) checkSwitch(instruction);
  }

  // Checks an instruction whose row in the table gives the types that it pops and pushes.
  void applyEffect(const BytecodeInfo& info) {
    for (int i = info.pops - 1; i >= 0; i--) {
      Type type = info.effect[i] == 'A' ? popReference() : pop(Type::of(info.effect[i]));
      if (type.isWide()) i--;
    }
    if (info.pushes != 0) push(Type::of(info.pushed()[0]));
  }

  // Checks pop, dup, swap and their variants. They must not split a long or double: neither the group of slots that is
  // copied, nor the group beneath it that the copy passes, may begin with a second half.
  void rearrangeStack(const BytecodeInfo& info) {
    Type slots[4];
    int copied = info.pushes == 0 ? info.pops : std::max(info.pushes - info.pops, 1);
    for (int i = info.pops - 1; i >= 0; i--) {
      slots[i] = popSlot();
      if (slots[i].is(Type::kTop) || (slots[i].isSecondHalf() && (i == 0 || i == info.pops - copied))) {
        failType("Bad type on operand stack", slots[i], "stack", depth_, "category1 type");
      }
    }
    for (char slot : info.pushed()) pushSlot(slots[slot - '0']);
  }

  void accessLocal(Instruction instruction) {
    char kind = descriptorChar(instruction.localType());
    if (!instruction.info().has(BytecodeInfo::kLoadsLocal)) {
      Type value = kind == Type::kObject ? popReference() : pop(Type::of(kind));
      if (!hasFailed()) store(instruction.localIndex(), value);
      return;
    }
    Type value = load(instruction.localIndex(), kind);
    if (instruction.opcode() != iinc) push(value);
  }

  void branchTo(int target) {
    const StackMaps::Frame* frame = maps_.frameAt(target);
    if (frame == nullptr) {
      return fail(fmt::format("Expecting a stackmap frame at branch target {}", target),
                  "Expected stackmap frame at this location.");
    }
    checkFlowTo(*frame, stack(), "Inconsistent stackmap frames at branch target");
  }

  void checkSwitch(Instruction instruction) {
    int previous = instruction.defaultTarget();
    branchTo(previous);
    for (int i = 0; i < instruction.caseCount() && !hasFailed(); i++) {
      if (i > 0 && instruction.caseKey(i - 1) >= instruction.caseKey(i)) fail("Bad lookupswitch instruction");
      if (instruction.caseTarget(i) != previous) branchTo(previous = instruction.caseTarget(i));
    }
  }

  void checkReturn(Bytecode opcode) {
    if (opcode == return_) {
      if (!result_.is('V')) fail("Method expects a return value");
      if (isThisUninitialized_) fail("Constructor must call super() or this() before return");
      return;
    }
    Type value = opcode == areturn ? popReference() : pop(Type::of(infoOf(opcode).effect[0]));
    if (result_.is('V')) fail("Method does not expect a return value");
    if (!hasFailed() && !types_.isAssignable(value, result_)) {
      failType("Bad return type", value, "stack", depth_, types_.describe(result_) + " (from method signature)");
    }
  }

  // The element type of the array load or store with this number, counted from iaload or iastore.
  static char elementKind(int number) { return "IJFDLBCS"[number]; }
  static Type valueOf(char kind) { return basicTypeOf(kind) < BasicType::Int ? kInt : Type::of(kind); }

  // Pops the index and the array of an array access, and returns the type of the array's elements. baload and bastore
  // also take an array of booleans.
  Type popIndexAndArray(char kind) {
    pop(kInt);
    Type array = popSlot();
    if (array.is(Type::kNull)) return array;
    Type element = array.isArray() ? array.element() : Type();
    if (kind == Type::kObject ? element.isInitialized() : element.is(kind) || (kind == 'B' && element.is('Z')))
      return element;
    failType(fmt::format("Bad type on operand stack in {}", nameOf(Bytecode{method_->code()[bci_]})), array, "stack",
             depth_, types_.describe(Type::of(kind).array()));
    return {};
  }

  void loadElement(int number) {
    char kind = elementKind(number);
    Type element = popIndexAndArray(kind);
    push(kind == Type::kObject ? element : valueOf(kind));
  }

  void storeElement(int number) {
    char kind = elementKind(number);
    pop(kind == Type::kObject ? object_ : valueOf(kind));
    popIndexAndArray(kind);
  }

  // Fails, unless `fits` says that the pool entry is of a kind that the instruction may use.
  bool expectTag(int index, bool fits) {
    if (!fits) fail(fmt::format("Illegal type at constant pool entry {} in class {}", index, dottedName(input_.name)));
    return fits;
  }

  Type constantAt(int index) {
    switch (pool_.tag(index)) {
      case PoolTag::Integer: return kInt;
      case PoolTag::Float: return Type::of('F');
      case PoolTag::Long: return Type::of('J');
      case PoolTag::Double: return Type::of('D');
      case PoolTag::String:
        if (string_ == Type()) string_ = types_.object("java/lang/String");
        return string_;
      case PoolTag::Class: return types_.object("java/lang/Class");
      case PoolTag::MethodHandle: return types_.object("java/lang/invoke/MethodHandle");
      case PoolTag::MethodType: return types_.object("java/lang/invoke/MethodType");
      case PoolTag::Dynamic: return types_.ofMember(index)[0];
      default: return {};
    }
  }

  void loadConstant(Instruction instruction) {
    Type type = constantAt(instruction.poolIndex());
    if (expectTag(instruction.poolIndex(), type != Type() && type.isWide() == (instruction.opcode() == ldc2_w)))
      push(type);
  }

  // Checks new, anewarray, multianewarray, checkcast and instanceof.
  void useClass(Instruction instruction) {
    int index = instruction.poolIndex();
    if (!expectTag(index, pool_.tag(index) == PoolTag::Class)) return;
    Type type = types_.ofClass(index);
    switch (instruction.opcode()) {
      case new_:
        if (type.isArray()) fail("Illegal new instruction");
        return pushSlot(Type::of(Type::kUninitialized, bci_));
      case anewarray:
        if (type.dimensions == kMaxArrayDimensions)
          fail("Illegal anewarray instruction, array has more than 255 dimensions");
        pop(kInt);
        return pushSlot(type.array());
      case multianewarray:
        if (instruction.dimensions() == 0 || instruction.dimensions() > type.dimensions) {
          return fail(fmt::format("Illegal dimension in multianewarray instruction: {}", instruction.dimensions()));
        }
        for (int i = 0; i < instruction.dimensions(); i++) pop(kInt);
        return pushSlot(type);
      default: pop(object_); return pushSlot(instruction.opcode() == checkcast ? type : kInt);
    }
  }

  // The name of the class in the field or method reference at this pool index.
  std::string_view holderName(int index) const {
    int holder = pool_.classIndex(index);
    return holder == pool_.thisIndex ? input_.name : pool_.text(holder);
  }

  // The protected check (JVMS 4.10.1.8). If the member is protected, and is declared in a superclass in another
  // package, the receiver must be an instance of this class or of a subclass. An array's clone() is exempt.
  void checkProtected(int index, Type receiver, std::string_view problem) {
    if (receiver == thisType_ || hasFailed()) return;
    std::string_view name = pool_.memberName(index);
    if (!questions_.isInheritedProtected(holderName(index), name, pool_.memberDescriptor(index))) return;
    if ((receiver.isArray() && name == "clone") || types_.isAssignable(receiver, thisType_, true)) return;
    failType(problem, receiver, "stack", depth_, types_.describe(thisType_));
  }

  bool declaresField(int index) {
    spend(std::ssize(input_.fields));
    return std::ranges::any_of(input_.fields, [&](const Field& field) {
      return field.name == pool_.memberName(index) && field.descriptor == pool_.memberDescriptor(index);
    });
  }

  void accessField(Instruction instruction) {
    int index = instruction.poolIndex();
    if (!expectTag(index, pool_.tag(index) == PoolTag::FieldRef)) return;
    Type holder = types_.ofClass(pool_.classIndex(index));
    if (!expectTag(pool_.classIndex(index), !holder.isArray())) return;
    Type field = types_.ofMember(index)[0];
    Bytecode opcode = instruction.opcode();
    if (opcode == putfield || opcode == putstatic) pop(field);
    // A constructor may set its own class's fields before it calls super().
    if (opcode == putfield && depth_ > 0 && stack().back().is(Type::kUninitializedThis) && holder == thisType_ &&
        declaresField(index)) {
      popSlot();
    } else if (opcode == putfield) {
      checkProtected(index, pop(holder), "Bad access to protected data in putfield");
    } else if (opcode == getfield) {
      checkProtected(index, pop(holder), "Bad access to protected data in getfield");
    }
    if (opcode == getfield || opcode == getstatic) push(field);
  }

  // Whether this kind of call may use this kind of pool entry.
  bool mayInvoke(Bytecode opcode, PoolTag tag) const {
    constexpr int kFirstVersionWithInterfaceBodies = 52;
    if (opcode == invokedynamic) return tag == PoolTag::InvokeDynamic;
    if (opcode == invokeinterface) return tag == PoolTag::InterfaceMethodRef;
    return tag == PoolTag::MethodRef || (tag == PoolTag::InterfaceMethodRef && opcode != invokevirtual &&
                                         pool_.majorVersion >= kFirstVersionWithInterfaceBodies);
  }

  void invoke(Instruction instruction) {
    Bytecode opcode = instruction.opcode();
    int index = instruction.poolIndex();
    if (!expectTag(index, mayInvoke(opcode, pool_.tag(index)))) return;
    std::string_view name = pool_.memberName(index);
    if (name[0] == '<' && (opcode != invokespecial || name != "<init>")) return fail("Illegal call to internal method");
    bool hasReceiver = opcode != invokestatic && opcode != invokedynamic;
    Type holder = hasReceiver ? types_.ofClass(pool_.classIndex(index)) : Type();

    int depthWithArguments = depth_;
    std::span<const Type> signature = types_.ofMember(index);
    for (size_t i = signature.size() - 1; i-- > 0 && !hasFailed();) pop(signature[i]);
    Type result = signature.back();
    if (depthWithArguments - depth_ + hasReceiver > UINT8_MAX) fail("Too many arguments in method signature");
    if (opcode == invokedynamic && instruction.u2(3) != 0)
      fail("Third and fourth operand bytes of invokedynamic must be zero");
    if (opcode == invokeinterface) {
      if (instruction.u1(3) != depthWithArguments - depth_ + 1)
        fail("Inconsistent args count operand in invokeinterface");
      if (instruction.u1(4) != 0) fail("Fourth operand byte of invokeinterface must be zero");
      pop(holder);
    } else if (opcode == invokevirtual) {
      checkProtected(index, pop(holder), "Bad access to protected data in invokevirtual");
    } else if (opcode == invokespecial) {
      if (name == "<init>") {
        invokeConstructor(index, holder);
      } else {
        invokeInherited(index, holder);
      }
    }
    if (!result.is('V')) push(result);
  }

  // Checks an invokespecial of an ordinary method, such as super.m(), whose class must be this one or a supertype.
  void invokeInherited(int index, Type holder) {
    std::string_view name = holderName(index);
    if (holder != thisType_ && name != input_.superName && std::ranges::count(input_.interfaceNames, name) == 0) {
      if (!hasFailed() && !types_.isAssignable(thisType_, holder)) {
        fail("Bad invokespecial instruction: current class isn't assignable to reference class.");
      } else if (pool_.tag(index) == PoolTag::InterfaceMethodRef) {
        fail("Bad invokespecial instruction: interface method reference is in an indirect superinterface.");
      }
    }
    pop(thisType_);
  }

  // Checks an invokespecial of <init>, which turns its uninitialised receiver into a usable object.
  void invokeConstructor(int index, Type holder) {
    Type receiver = popSlot();
    if (receiver.is(Type::kUninitializedThis)) {
      if (holder != thisType_ && holderName(index) != input_.superName) {
        return failType("Bad <init> method call", holder, "stack", depth_, types_.describe(thisType_));
      }
      markInitialized(receiver, thisType_);
    } else if (receiver.is(Type::kUninitialized)) {
      // A stack map may name a `new` that has not been checked yet.
      int made = Instruction(method_->code(), static_cast<int>(receiver.id)).poolIndex();
      if (!expectTag(made, pool_.tag(made) == PoolTag::Class)) return;
      if (types_.ofClass(made) != holder) return fail("Call to wrong <init> method");
      checkProtected(index, holder, "Bad access to protected <init> method");
      markInitialized(receiver, holder);
    } else {
      return failType("Bad operand type when invoking <init>", receiver, "stack", depth_, "an uninitialized object");
    }
    // The constructor may throw after it has used the object, so the handlers must also accept the locals as they are
    // now.
    if (localsChanged_) checkHandlers();
    if (receiver.is(Type::kUninitializedThis)) isThisUninitialized_ = false;
  }

  ClassQuestions& questions_;
  const Type object_;
  const Type throwable_;
  const Type thisType_;
  Type string_;
  Type result_;
  int nextHandlerStart_ = 0;
};

}  // namespace
}  // namespace moka::verifier

namespace moka {

Verdict verifyClass(const VerifierInput& input, ClassQuestions& questions) {
  verifier::Verifier verifier(input, questions);
  verifier.run();
  return verifier.takeVerdict();
}

}  // namespace moka
