// The pieces of LLVM IR that depend on x86-64: reserved registers, calling conventions and inline assembly.
#pragma once

#include <llvm/IR/IRBuilder.h>

namespace moka::jit::top_tier {

// The convention of the compiled method itself. It passes arguments as C does, and reserves r14 and r15.
inline constexpr llvm::CallingConv::ID kMethodConvention = llvm::CallingConv::GRAAL;
// The convention of a call to a Java method, whose arguments come from javaCallArguments(). It saves no register.
inline constexpr llvm::CallingConv::ID kJavaCallConvention = llvm::CallingConv::PreserveNone;

// These read the reserved registers, as i64 values.
llvm::Value* readThread(llvm::IRBuilder<>& b);
llvm::Value* readBarrierTable(llvm::IRBuilder<>& b);
llvm::Value* readStackPointer(llvm::IRBuilder<>& b);

// Pads and orders a Java call's arguments so that kJavaCallConvention puts each where the callee expects it.
llvm::SmallVector<llvm::Value*, 16> javaCallArguments(llvm::IRBuilder<>& b, llvm::Value* method,
                                                      llvm::ArrayRef<llvm::Value*> arguments);

// Clears a multiple of 8 bytes from `start` on, with no call.
llvm::Value* emitZeroingLoop(llvm::IRBuilder<>& b, llvm::Value* start, llvm::Value* bytes);

// Calls Stubs::recordStore with two i64 values.
void emitRecordStore(llvm::IRBuilder<>& b, uintptr_t stub, llvm::Value* slot, llvm::Value* value);

// Tells the processor that the loop is waiting for another thread.
void emitSpinHint(llvm::IRBuilder<>& b);

// Implements the op ToRef: turns the address of a new object into a reference, after the stores that initialise it.
// `type` is that of a function from the address to the reference.
llvm::Value* emitToRef(llvm::IRBuilder<>& b, llvm::FunctionType* type, llvm::Value* address);

// Tells LLVM that the thread register may change in this function, as it does when a virtual thread changes its
// carrier.
void declareThreadVariable(llvm::IRBuilder<>& b);

}  // namespace moka::jit::top_tier
