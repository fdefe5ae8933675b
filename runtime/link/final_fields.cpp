#include "runtime/link/final_fields.h"

#include <algorithm>

#include "runtime/bytecode/bytecodes.h"
#include "runtime/bytecode/constant_pool.h"
#include "runtime/object/method.h"

namespace moka {
namespace {

// Returns, for each pool index, whether it names a field that some method other than its initialiser writes.
std::vector<bool> findLateWrites(const ClassVersion& version) {
  std::vector<bool> isWritten(version.pool->size());
  for (const Method& method : version.methods) {
    for (int bci = 0; bci < method.codeLength;) {
      Instruction instruction(method.code(), bci);
      if (!instruction.isWellFormed()) break;  // Possible only in a class that was not verified.
      Bytecode opcode = instruction.opcode();
      if ((opcode == Bytecode::putstatic || opcode == Bytecode::putfield) &&
          !isInitializerOf(method, opcode == Bytecode::putstatic) &&
          version.pool->tag(instruction.poolIndex()) == PoolTag::FieldRef) {
        isWritten[instruction.poolIndex()] = true;
      }
      bci = instruction.nextBci();
    }
  }
  return isWritten;
}

}  // namespace

bool isInitializerOf(const Method& method, bool staticFields) {
  return staticFields ? method.isClassInitializer() : method.isConstructor();
}

// A write may name the field through a subclass, so fields are matched by name and descriptor alone.
bool findRewrittenFinalFields(const ClassVersion& version) {
  Class* klass = version.holder;
  if (version.pool->majorVersion >= kFirstVersionWithStrictFinals ||
      std::ranges::none_of(klass->fields, &Field::isFinal)) {
    return false;
  }
  const ConstantPool& pool = *version.pool;
  std::vector<bool> isWritten = findLateWrites(version);
  std::vector<std::pair<std::string_view, std::string_view>> written;
  for (int index = 1; index < pool.size(); index++) {
    if (isWritten[index]) written.emplace_back(pool.memberName(index), pool.memberDescriptor(index));
  }
  std::ranges::sort(written);
  bool isNews = false;
  for (Field& field : klass->fields) {
    if (field.isFinal() && std::ranges::binary_search(written, std::pair(field.name, field.descriptor))) {
      isNews |= !field.isRewritten;
      field.isRewritten = true;
    }
  }
  return isNews;
}

}  // namespace moka
