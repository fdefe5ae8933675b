#include "runtime/object/local_types.h"

#include <algorithm>
#include <set>

#include "runtime/bytecode/bytecodes.h"
#include "runtime/bytecode/descriptor.h"

namespace moka {
namespace {

// A method with more bytes of code times locals than this keeps only the locals that it will still read.
constexpr size_t kMaxCells = size_t{1} << 24;

void store(std::vector<BasicType>& types, int local, BasicType type) {
  if (local > 0 && isWide(types[local - 1])) types[local - 1] = BasicType::Void;
  types[local] = type;
  if (isWide(type)) types[local + 1] = BasicType::Void;
}

// The instructions that follow a jsr. A ret is taken to lead to any of them.
std::vector<int> returnSitesOf(const Method& method) {
  std::vector<int> sites;
  for (int bci = 0; bci < method.codeLength;) {
    Instruction instruction(method.code(), bci);
    bci = instruction.nextBci();
    if (instruction.opcode() == Bytecode::jsr || instruction.opcode() == Bytecode::jsr_w) sites.push_back(bci);
  }
  return sites;
}

}  // namespace

std::vector<BasicType> argumentTypesOf(const Method& method) {
  std::vector<BasicType> types;
  if (!method.isStatic()) types.push_back(BasicType::Reference);
  for (std::string_view parameter : MethodDescriptor(method.descriptor)) {
    types.push_back(stackType(basicTypeOf(parameter[0])));
    if (isWide(types.back())) types.push_back(BasicType::Void);
  }
  return types;
}

std::vector<LocalVariable> localVariablesOf(const Method& method, std::string_view tableName) {
  std::vector<LocalVariable> variables;
  for (Bytes bytes : method.codeAttributes().findAll(method.pool(), tableName)) {
    ByteReader table(bytes);
    for (int rows = table.u2(); rows > 0 && !table.atEnd(); rows--)
      variables.push_back({table.u2(), table.u2(), table.u2(), table.u2(), table.u2()});
  }
  return variables;
}

LocalTypes::LocalTypes(const Method& method) : method_(method) {
  size_t cells = indexOf(method.codeLength, 0);
  if (cells == 0 || cells > kMaxCells) return;
  types_.assign(cells, BasicType::Void);
  findTypes();
  findScopes();
}

// A forward dataflow analysis. Where paths meet, a local keeps its type only if they agree on it.
void LocalTypes::findTypes() {
  std::vector<BasicType> current = argumentTypesOf(method_);
  current.resize(method_.maxLocals, BasicType::Void);
  std::vector<int> returnSites = returnSitesOf(method_);
  std::vector<bool> isReached(method_.codeLength);
  std::set<int> work;
  auto flowTo = [&](int bci) {
    if (bci < 0 || bci >= method_.codeLength) return;
    for (int local = 0; local < method_.maxLocals; local++) {
      BasicType& known = types_[indexOf(bci, local)];
      BasicType merged = !isReached[bci] || known == current[local] ? current[local] : BasicType::Void;
      if (std::exchange(known, merged) != merged) work.insert(bci);
    }
    if (!isReached[bci]) work.insert(bci);
    isReached[bci] = true;
  };

  flowTo(0);
  while (!work.empty()) {
    Instruction instruction(method_.code(), work.extract(work.begin()).value());
    if (!instruction.isWellFormed()) continue;
    const BytecodeInfo& info = instruction.info();
    std::copy_n(&types_[indexOf(instruction.bci(), 0)], method_.maxLocals, current.begin());
    for (int i = 0; i < method_.handlerCount; i++) {
      ExceptionHandler handler = method_.handler(i);
      if (handler.start <= instruction.bci() && instruction.bci() < handler.end) flowTo(handler.target);
    }
    if (info.has(BytecodeInfo::kStoresLocal) &&
        instruction.localIndex() + slotCount(instruction.localType()) <= method_.maxLocals) {
      // In a method with subroutines, astore may store a return address, which must not pass for a reference.
      bool mayBeAddress = instruction.localType() == BasicType::Reference && !returnSites.empty();
      store(current, instruction.localIndex(), mayBeAddress ? BasicType::Void : instruction.localType());
    }
    if (info.has(BytecodeInfo::kBranch)) flowTo(instruction.branchTarget());
    if (info.has(BytecodeInfo::kSwitch)) {
      flowTo(instruction.defaultTarget());
      for (int i = 0; i < instruction.caseCount(); i++) flowTo(instruction.caseTarget(i));
    }
    if (instruction.opcode() == Bytecode::ret) std::ranges::for_each(returnSites, flowTo);
    if (!info.has(BytecodeInfo::kNoFallThrough)) flowTo(instruction.nextBci());
  }
}

void LocalTypes::findScopes() {
  std::vector<LocalVariable> variables = localVariablesOf(method_);
  isVisible_.assign(types_.size(), variables.empty());
  for (uint16_t slot = 0; slot < method_.argumentSlots; slot++)
    variables.push_back({0, method_.codeLength, 0, 0, slot});
  for (LocalVariable variable : variables) {
    if (variable.slot >= method_.maxLocals) continue;
    for (int bci = variable.start; variable.covers(bci) && bci < method_.codeLength; bci++)
      isVisible_[indexOf(bci, variable.slot)] = true;
  }
}

}  // namespace moka
