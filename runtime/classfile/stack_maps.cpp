// Reads the compressed forms of stack map frames, each of which is relative to the frame before it.
#include "runtime/classfile/stack_maps.h"

#include <fmt/core.h>

#include "runtime/bytecode/bytecodes.h"
#include "runtime/bytecode/constant_pool.h"

namespace moka::verifier {
namespace {

// The first byte of a frame gives its form. These are the values at which the forms change.
constexpr int kFirstOneItem = 64, kFirstReserved = 128, kOneItemExtended = 247, kSameExtended = 251, kFull = 255;

}  // namespace

Verdict StackMaps::read(const Method& method, std::span<const Type> arguments) {
  code_ = method.code();
  marks_.assign(code_.size(), 0);
  for (int bci = 0; bci < method.codeLength;) {
    Instruction instruction(code_, bci);
    if (!instruction.isWellFormed())
      return Rejection{Rejection::Kind::VerifyError, fmt::format("Bad instruction at {}", bci)};
    marks_[bci] = kInstruction;
    bci = instruction.nextBci();
  }

  Bytes table = method.codeAttributes().find(pool_, "StackMapTable");
  if (table.data() == nullptr) return {};
  frames_.clear();
  operands_.clear();
  locals_.assign(1, {});
  Frame frame;
  for (Type type : arguments) append(frame, type);
  ByteReader in(table);
  for (int count = in.u2(); count > 0; count--) {
    readFrame(in, frame);
    if (in.truncated()) break;
    if (frame.localCount > method.maxLocals || frame.stackCount > method.maxStack) fail("bad type array size");
    if (!verdict_) return verdict_;
    if (!isInstruction(frame.bci)) return Rejection{Rejection::Kind::VerifyError, "StackMapTable error: bad offset"};
    marks_[frame.bci] = kFirstFrame + frames_.size();
    frames_.push_back(frame);
  }
  if (in.truncated()) fail("access beyond the end of attribute");
  if (!in.atEnd()) fail("wrong attribute size");
  return verdict_;
}

bool StackMaps::isNew(int bci) const { return isInstruction(bci) && Bytecode{code_[bci]} == Bytecode::new_; }

// Reads the next frame. On entry, `frame` holds the previous one, and it is updated in place.
void StackMaps::readFrame(ByteReader& in, Frame& frame) {
  int form = in.u1();
  if (form >= kFirstReserved && form < kOneItemExtended) return fail("reserved frame type");
  frame.bci += 1 + (form < kFirstReserved ? form % kFirstOneItem : in.u2());
  frame.firstOperand = operands_.size();
  frame.stackCount = 0;
  if (form == kFull) {
    frame.localCount = 0;
    frame.lastLocal = 0;
    frame.isThisUninitialized = false;
    readLocals(in, frame, in.u2());
    readStack(in, frame, in.u2());
  } else if (form > kSameExtended) {
    readLocals(in, frame, form - kSameExtended);
  } else if (form > kOneItemExtended) {
    if (form != kSameExtended) chop(frame, kSameExtended - form);
  } else if (form >= kFirstOneItem) {
    readStack(in, frame, 1);
  }
}

Type StackMaps::readType(ByteReader& in) {
  constexpr char kSimpleKinds[] = {Type::kTop, 'I', 'F', 'D', 'J', Type::kNull, Type::kUninitializedThis};
  constexpr size_t kObjectTag = 7, kUninitializedTag = 8;
  size_t tag = in.u1();
  if (tag < std::size(kSimpleKinds)) return Type::of(kSimpleKinds[tag]);
  int operand = in.u2();
  if (tag == kObjectTag && pool_.tag(operand) == PoolTag::Class) return types_.ofClass(operand);
  if (tag == kUninitializedTag && isNew(operand)) return Type::of(Type::kUninitialized, operand);
  fail(tag == kObjectTag          ? "bad class index"
       : tag == kUninitializedTag ? "bad offset for Uninitialized"
                                  : "bad verification type");
  return {};
}

void StackMaps::readLocals(ByteReader& in, Frame& frame, int count) {
  for (; count > 0 && !in.truncated(); count--) {
    Type type = readType(in);
    append(frame, type);
    if (type.isWide()) append(frame, type.secondHalf());
  }
}

void StackMaps::readStack(ByteReader& in, Frame& frame, int count) {
  for (; count > 0 && !in.truncated(); count--) {
    Type type = operands_.emplace_back(readType(in));
    if (type.isWide()) operands_.push_back(type.secondHalf());
    frame.isThisUninitialized |= type.kind == Type::kUninitializedThis;
  }
  frame.stackCount = static_cast<int>(operands_.size() - frame.firstOperand);
}

void StackMaps::append(Frame& frame, Type type) {
  bool isThis = type.kind == Type::kUninitializedThis;
  locals_.push_back({type, frame.lastLocal, isThis || locals_[frame.lastLocal].hasUninitializedThis});
  frame.lastLocal = locals_.size() - 1;
  frame.localCount++;
  frame.isThisUninitialized |= isThis;
}

void StackMaps::chop(Frame& frame, int count) {
  for (; count > 0; frame.localCount--) {
    if (frame.localCount == 0) return fail("bad chop");
    const Local& last = locals_[frame.lastLocal];
    if (!last.type.isSecondHalf()) count--;
    frame.lastLocal = last.previous;
  }
  frame.isThisUninitialized = locals_[frame.lastLocal].hasUninitializedThis;
}

void StackMaps::fail(std::string_view problem) {
  if (!verdict_) return;
  verdict_ = Rejection{Rejection::Kind::FormatError, fmt::format("StackMapTable format error: {}", problem)};
}

}  // namespace moka::verifier
