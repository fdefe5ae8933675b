#include "jit/llvm/x86/instructions.h"

#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/IntrinsicsX86.h>

#include "jit/llvm/symbols.h"
#include "jit/llvm/x86/machine.h"
#include "runtime/code/x86/calling_convention.h"

namespace moka::jit::top_tier {
namespace {

using llvm::Value;

// Clears $0 bytes at $1. Below 512 bytes it stores 16 at a time, from the end. From there on `rep stos` is faster.
constexpr const char* kZeroingLoop =
    "cmpq $$512, $0; jb 1f; xorl %eax, %eax; shrq $$3, $0; rep stosq; jmp 4f\n"
    "2: movups $4, ($1,$0)\n"
    "1: subq $$16, $0; jae 2b; testq $$8, $0; jz 4f; movq $$0, ($1)\n"
    "4:";

Value* registerNamed(llvm::IRBuilder<>& builder, llvm::StringRef name) {
  llvm::LLVMContext& context = builder.getContext();
  return llvm::MetadataAsValue::get(context, llvm::MDNode::get(context, llvm::MDString::get(context, name)));
}

// Works only for a register that LLVM does not allocate.
Value* readRegister(llvm::IRBuilder<>& builder, llvm::StringRef name) {
  return builder.CreateIntrinsic(llvm::Intrinsic::read_register, {builder.getInt64Ty()},
                                 {registerNamed(builder, name)});
}

}  // namespace

// LLVM takes a reserved register for a constant unless the function writes it, and may then keep a copy across calls.
void declareThreadVariable(llvm::IRBuilder<>& b) {
  b.CreateIntrinsic(llvm::Intrinsic::write_register, {b.getInt64Ty()}, {registerNamed(b, "r15"), readThread(b)});
}

Value* readThread(llvm::IRBuilder<>& b) { return readRegister(b, "r15"); }
Value* readBarrierTable(llvm::IRBuilder<>& b) { return readRegister(b, "r14"); }
Value* readStackPointer(llvm::IRBuilder<>& b) { return readRegister(b, "rsp"); }

// preserve_none passes integers in r12 to r15, then in the six registers of C, then in r11 and rax. So the method goes
// in r12, and dummy values fill r13, r11 and rax, which makes the seventh integer go on the stack as it does in C.
llvm::SmallVector<Value*, 16> javaCallArguments(llvm::IRBuilder<>& b, Value* method, llvm::ArrayRef<Value*> arguments) {
  Value* unused = llvm::PoisonValue::get(b.getInt64Ty());
  llvm::SmallVector<Value*, 16> padded = {method, unused, readBarrierTable(b), readThread(b)};
  size_t integers = 0;
  for (Value* argument : arguments) {
    bool isInteger = !argument->getType()->isFloatingPointTy();
    if (isInteger && integers++ == std::size(kIntegerArgumentRegisters)) padded.append(2, unused);
    padded.push_back(argument);
  }
  return padded;
}

Value* emitZeroingLoop(llvm::IRBuilder<>& b, Value* start, Value* bytes) {
  Value* arguments[] = {bytes, start, llvm::Constant::getNullValue(llvm::FixedVectorType::get(b.getFloatTy(), 4))};
  auto* type = llvm::FunctionType::get(llvm::StructType::get(bytes->getType(), start->getType()),
                                       {bytes->getType(), start->getType(), arguments[2]->getType()}, false);
  // A VEX encoding spares the penalty for mixing SSE with AVX code.
  std::string text = kZeroingLoop;
  if (usesAvx(*b.GetInsertBlock()->getModule())) text.insert(text.find("movups"), "v");
  llvm::CallInst* call = b.CreateCall(
      llvm::InlineAsm::get(type, text, "=&{rcx},=&{rdi},0,1,x,~{rax},~{memory},~{flags}", true), arguments);
  call->addFnAttr(llvm::Attribute::get(b.getContext(), "gc-leaf-function"));
  return call;
}

// The stub preserves only a part of the vector registers that AVX-512 has, so all count as lost. LLVM need not know
// that it reads the slot, because no store to that moves across assembly that has side effects and touches memory.
void emitRecordStore(llvm::IRBuilder<>& b, uintptr_t stub, Value* slot, Value* value) {
  std::string constraints = "r,r,r,~{memory},~{flags}";
  for (int i = 0; i < 32; i++) constraints += ",~{xmm" + std::to_string(i) + "}";
  for (int i = 0; i < 8; i++) constraints += ",~{k" + std::to_string(i) + "}";
  auto* type = llvm::FunctionType::get(b.getVoidTy(), {b.getInt64Ty(), b.getInt64Ty(), b.getInt64Ty()}, false);
  b.CreateCall(
      llvm::InlineAsm::get(type, "pushq $0; pushq $1; callq *$2", constraints, true),
      {value, slot,
       b.CreatePtrToInt(symbolAt(*b.GetInsertBlock()->getModule(), static_cast<int64_t>(stub)), b.getInt64Ty())});
}

void emitSpinHint(llvm::IRBuilder<>& b) { b.CreateIntrinsic(b.getVoidTy(), llvm::Intrinsic::x86_sse2_pause, {}); }

// x86 makes stores visible in order, so no fence is needed. Empty assembly that may touch all memory is enough to keep
// LLVM from moving the initialising stores past it, or accesses through the reference before it.
Value* emitToRef(llvm::IRBuilder<>& b, llvm::FunctionType* type, Value* address) {
  return b.CreateCall(llvm::InlineAsm::get(type, "", "=r,0,~{memory}", true), address);
}

}  // namespace moka::jit::top_tier
