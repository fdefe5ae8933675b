// Decodes a method's StackMapTable (JVMS 4.7.4), which declares the types of the locals and operands at branch targets.
//
// A frame's locals are a linked list, from the last to the first, and frames share the part that they have in common.
// So the memory needed grows with the size of the attribute, and not with the frames times the locals.
#pragma once

#include "runtime/classfile/verification_types.h"

namespace moka::verifier {

class StackMaps {
 public:
  struct Local {
    Type type;
    // The index, in locals_, of the local before this one.
    uint32_t previous;
    bool hasUninitializedThis;  // Whether this local, or one before it, is an uninitialised `this`.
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

  // Checks that the code is a sequence of well-formed instructions, and reads its frames. `arguments` are the types of
  // the locals on entry, to which the first frame is relative.
  Verdict read(const Method& method, std::span<const Type> arguments);

  bool isInstruction(int bci) const { return static_cast<size_t>(bci) < marks_.size() && marks_[bci] != 0; }
  // Whether a `new` instruction starts at the bci.
  bool isNew(int bci) const;
  // The frame that is declared at the bci. Null if there is none, or if the bci is outside the code.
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
  // Removes the frame's last `count` locals, where a long or double counts as one.
  void chop(Frame& frame, int count);
  void fail(std::string_view problem);

  const ConstantPool& pool_;
  TypeTable& types_;
  Bytes code_;
  std::vector<uint32_t> marks_;  // By bci: zero inside an instruction, kInstruction, or kFirstFrame + an index.
  std::vector<Frame> frames_;
  std::vector<Local> locals_;  // The nodes of all frames' lists. Index 0 is the end of each list.
  std::vector<Type> operands_;
  Verdict verdict_;
};

}  // namespace moka::verifier
