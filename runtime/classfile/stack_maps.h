// The frames of a method's StackMapTable (JVMS 4.7.4). They share the locals that they have in common, so they take
// no more room than the attribute does, whatever the number of locals.
#pragma once

#include "runtime/classfile/verification_types.h"

namespace moka::verifier {

class StackMaps {
 public:
  struct Local {
    Type type;
    uint32_t previous;
    bool hasUninitializedThis;  // Here or in an earlier one.
  };

  struct Frame {
    int bci = -1;
    int localCount = 0;
    uint32_t lastLocal = 0;
    uint32_t firstOperand = 0;
    int stackCount = 0;
    bool isThisUninitialized = false;
  };

  StackMaps(const ConstantPool& pool, TypeTable& types) : pool_(pool), types_(types) {}

  // Checks that the code is a row of whole instructions, and reads its frames. `arguments` are the first locals.
  Verdict read(const Method& method, std::span<const Type> arguments);

  bool isInstruction(int bci) const { return static_cast<size_t>(bci) < marks_.size() && marks_[bci] != 0; }
  bool isNew(int bci) const;
  // Null if there is none, also for a bci outside the code.
  const Frame* frameAt(int bci) const {
    return isInstruction(bci) && marks_[bci] >= kFirstFrame ? &frames_[marks_[bci] - kFirstFrame] : nullptr;
  }

  std::span<const Type> stackOf(const Frame& frame) const {
    return std::span(operands_).subspan(frame.firstOperand, frame.stackCount);
  }

  // Calls visit(index, type), from the last local to the first.
  template <typename Visit>
  void forEachLocal(const Frame& frame, Visit visit) const {
    uint32_t at = frame.lastLocal;
    for (int index = frame.localCount - 1; index >= 0; index--, at = locals_[at].previous)
      visit(index, locals_[at].type);
  }

 private:
  static constexpr uint32_t kInstruction = 1;
  static constexpr uint32_t kFirstFrame = 2;

  void readFrame(ByteReader& in, Frame& frame);
  Type readType(ByteReader& in);
  void readLocals(ByteReader& in, Frame& frame, int count);
  void readStack(ByteReader& in, Frame& frame, int count);
  void append(Frame& frame, Type type);
  void chop(Frame& frame, int count);
  void fail(std::string_view problem);

  const ConstantPool& pool_;
  TypeTable& types_;
  Bytes code_;
  std::vector<uint32_t> marks_;  // By bci: zero inside an instruction, kInstruction, or kFirstFrame + an index.
  std::vector<Frame> frames_;
  std::vector<Local> locals_;  // The first stands for none.
  std::vector<Type> operands_;
  Verdict verdict_;
};

}  // namespace moka::verifier
