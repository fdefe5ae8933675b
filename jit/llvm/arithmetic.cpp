#include "jit/llvm/arithmetic.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#include <cmath>

#include "jit/llvm/permutations.h"

namespace moka::jit::top_tier {

using llvm::Value;
namespace intrinsic = llvm::Intrinsic;

namespace {

// Java's cast from a float to an integer. LLVM's own saturating cast is the same, but cannot be vectorised for x86.
// Where the plain cast would give poison, a select discards it.
Value* saturate(llvm::IRBuilder<>& b, Value* value, llvm::Type* type) {
  unsigned bits = type->getIntegerBitWidth();
  auto bound = [&](double sign) {
    return llvm::ConstantFP::get(value->getType(), std::ldexp(sign, static_cast<int>(bits) - 1));
  };
  Value* notTooLow = b.CreateSelect(b.CreateFCmpOGT(value, bound(-1)), value, bound(-1));
  Value* clamped = b.CreateSelect(b.CreateFCmpOGE(value, bound(1)), b.getInt(llvm::APInt::getSignedMaxValue(bits)),
                                  b.CreateFPToSI(notTooLow, type));
  return b.CreateSelect(b.CreateFCmpUNO(value, value), b.getIntN(bits, 0), clamped);
}

}  // namespace

llvm::Value* translateArithmetic(llvm::IRBuilder<>& b, const Node& node, llvm::Type* type,
                                 llvm::ArrayRef<llvm::Value*> in) {
  bool floats = isFloat(node.type);
  auto count = [&] { return b.CreateZExtOrTrunc(b.CreateAnd(in[1], type->getIntegerBitWidth() - 1), type); };
  auto call = [&](intrinsic::ID id, llvm::ArrayRef<Value*> arguments) {
    return b.CreateIntrinsic(id, {type}, arguments);
  };
  switch (node.op) {
    case Op::Add: return floats ? b.CreateFAdd(in[0], in[1]) : b.CreateAdd(in[0], in[1]);
    case Op::Sub: return floats ? b.CreateFSub(in[0], in[1]) : b.CreateSub(in[0], in[1]);
    case Op::Mul: return floats ? b.CreateFMul(in[0], in[1]) : b.CreateMul(in[0], in[1]);
    case Op::Div: return floats ? b.CreateFDiv(in[0], in[1]) : b.CreateSDiv(in[0], in[1]);
    case Op::Neg: return floats ? b.CreateFNeg(in[0]) : b.CreateNeg(in[0]);
    case Op::Rem: return b.CreateSRem(in[0], in[1]);
    case Op::MulHigh: {
      Value* product = b.CreateMul(b.CreateSExt(in[0], b.getInt128Ty()), b.CreateSExt(in[1], b.getInt128Ty()));
      return b.CreateTrunc(b.CreateLShr(product, 64), type);
    }
    case Op::And: return b.CreateAnd(in[0], in[1]);
    case Op::Or: return b.CreateOr(in[0], in[1]);
    case Op::Xor: return b.CreateXor(in[0], in[1]);
    case Op::Shl: return b.CreateShl(in[0], count());
    case Op::Shr: return b.CreateAShr(in[0], count());
    case Op::UShr: return b.CreateLShr(in[0], count());
    case Op::RotateLeft: return call(intrinsic::fshl, {in[0], in[0], count()});
    case Op::ByteSwap: return call(intrinsic::bswap, in);
    case Op::PopCount: return call(intrinsic::ctpop, in);
    case Op::LeadingZeros: return call(intrinsic::ctlz, {in[0], b.getFalse()});
    case Op::TrailingZeros: return call(intrinsic::cttz, {in[0], b.getFalse()});
    case Op::Abs: return call(intrinsic::fabs, in);
    case Op::Min: return call(intrinsic::minimum, in);
    case Op::Max: return call(intrinsic::maximum, in);
    case Op::Sqrt: return call(intrinsic::sqrt, in);
    case Op::Round: {
      RoundingMode mode = node.get<payload::Rounding>();
      if (mode == RoundingMode::NearestEven) return call(intrinsic::roundeven, in);
      return call(mode == RoundingMode::Down ? intrinsic::floor : intrinsic::ceil, in);
    }
    case Op::Fma: return call(intrinsic::fma, in);
    case Op::PickLane: return pickLane(b, node, type, in);
    case Op::Convert:
      if (!isFloat(node.input(0)->type)) return floats ? b.CreateSIToFP(in[0], type) : b.CreateSExtOrTrunc(in[0], type);
      if (floats) return b.CreateFPCast(in[0], type);
      return saturate(b, in[0], type);
    case Op::SignExtend8: return b.CreateSExt(b.CreateTrunc(in[0], b.getInt8Ty()), type);
    case Op::SignExtend16: return b.CreateSExt(b.CreateTrunc(in[0], b.getInt16Ty()), type);
    case Op::ZeroExtend: return b.CreateZExt(in[0], type);
    case Op::Bitcast: return b.CreateBitCast(in[0], type);
    default: return nullptr;
  }
}

void keepSignallingNans(llvm::Module& module) {
  for (llvm::Function& function : module) {
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
      if (call == nullptr) continue;
      if (call->getIntrinsicID() != intrinsic::minimum && call->getIntrinsicID() != intrinsic::maximum) continue;
      // A constant operand gets shorter code, which is right.
      if (llvm::any_of(call->args(), [](Value* operand) { return llvm::isa<llvm::Constant>(operand); })) continue;
      llvm::IRBuilder<> b(call);
      for (llvm::Use& operand : call->args()) operand = b.CreateArithmeticFence(operand, call->getType());
    }
  }
}

}  // namespace moka::jit::top_tier
