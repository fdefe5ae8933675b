#include "jit/workbench/bytecode_listing.h"

#include <fmt/core.h>

#include <bit>

#include "runtime/bytecode/bytecodes.h"
#include "runtime/bytecode/constant_pool.h"

namespace moka::jit::workbench {
namespace {

// Returns a class name without its package, to keep the listing narrow. An array's name is a descriptor, and stays
// whole.
std::string_view shortNameOf(std::string_view name) {
  return name.starts_with('[') ? name : name.substr(name.rfind('/') + 1);
}

std::string describeConstant(const ConstantPool& pool, int index) {
  switch (pool.tag(index)) {
    case PoolTag::Integer: return std::to_string(static_cast<int32_t>(pool.bits32(index)));
    case PoolTag::Long: return std::to_string(static_cast<int64_t>(pool.bits64(index)));
    case PoolTag::Float: return fmt::format("{}", std::bit_cast<float>(pool.bits32(index)));
    case PoolTag::Double: return fmt::format("{}", std::bit_cast<double>(pool.bits64(index)));
    case PoolTag::Class: return std::string(shortNameOf(pool.text(index)));
    case PoolTag::String: return fmt::format("\"{}\"", pool.text(index));
    case PoolTag::MethodType: return std::string(pool.text(index));
    case PoolTag::FieldRef:
    case PoolTag::MethodRef:
    case PoolTag::InterfaceMethodRef:
      return fmt::format("{}.{}", shortNameOf(pool.text(pool.classIndex(index))), pool.memberName(index));
    case PoolTag::Dynamic:
    case PoolTag::InvokeDynamic: return fmt::format("{} {}", pool.memberName(index), pool.memberDescriptor(index));
    case PoolTag::MethodHandle: return describeConstant(pool, pool.handleMember(index));
    default: return fmt::format("#{}", index);
  }
}

std::string operandsOf(const Instruction& instruction, const ConstantPool& pool) {
  const BytecodeInfo& info = instruction.info();
  Bytecode opcode = instruction.opcode();
  if (info.has(BytecodeInfo::kUsesPool)) return describeConstant(pool, instruction.poolIndex());
  if (info.has(BytecodeInfo::kBranch)) return std::to_string(instruction.branchTarget());
  if (info.has(BytecodeInfo::kSwitch)) {
    std::string cases;
    for (int i = 0; i < instruction.caseCount(); i++) {
      cases += fmt::format("{}: {}, ", instruction.caseKey(i), instruction.caseTarget(i));
    }
    return fmt::format("{}default: {}", cases, instruction.defaultTarget());
  }
  if (instruction.length() == 1) return {};
  if (opcode == Bytecode::iinc) return fmt::format("{} {:+}", instruction.localIndex(), instruction.increment());
  if (opcode == Bytecode::newarray) return std::string(javaName(instruction.arrayType()));
  bool usesLocal = info.has(BytecodeInfo::kLoadsLocal | BytecodeInfo::kStoresLocal);
  return std::to_string(usesLocal ? instruction.localIndex() : instruction.intConstant());
}

}  // namespace

std::vector<BytecodeLine> listBytecode(const Method& method) {
  std::vector<BytecodeLine> lines;
  for (int bci = 0; bci < method.codeLength;) {
    Instruction instruction(method.code(), bci);
    std::string operands = operandsOf(instruction, method.pool());
    lines.push_back(
        {bci, method.lineAt(bci), std::string(instruction.info().name) + (operands.empty() ? "" : " ") + operands});
    bci = instruction.nextBci();
  }
  return lines;
}

}  // namespace moka::jit::workbench
