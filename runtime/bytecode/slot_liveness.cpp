// Computes SlotLiveness in two passes. A forward pass builds a graph of the reachable instructions, and finds the shape
// of the operand stack at each. A backward pass over that graph finds the live locals.
//
// Without subroutines, each instruction has one node. With them, it has a node, or variant, for each combination of
// return addresses with which it can be reached. A ret then has exactly one successor, and the states of a subroutine's
// different callers are never merged.
#include "runtime/bytecode/slot_liveness.h"

#include <algorithm>
#include <array>
#include <utility>

#include "runtime/bytecode/bytecodes.h"
#include "runtime/bytecode/descriptor.h"

namespace moka {
namespace {

constexpr int kNone = -1;
constexpr size_t kMaxNodes = 1 << 20;
constexpr size_t kMaxVariantsOfInstruction = 1 << 10;
constexpr int kSweepsForUsualCode = 4;

bool testBit(const uint32_t* bits, int index) { return (bits[index / 32] >> (index % 32) & 1) != 0; }

void assignBit(uint32_t* bits, int index, bool value) {
  bits[index / 32] = (bits[index / 32] & ~(1U << index % 32)) | uint32_t{value} << index % 32;
}

bool isJsr(Bytecode opcode) { return opcode == Bytecode::jsr || opcode == Bytecode::jsr_w; }

}  // namespace

class LivenessAnalysis {
 public:
  explicit LivenessAnalysis(const LivenessInput& input)
      : input_(input),
        localWords_(SlotState::wordsFor(input.maxLocals)),
        rowWords_(1 + localWords_ + SlotState::wordsFor(input.maxLocals + input.maxStack)),
        firstNode_(input.code.size(), kNone),
        startsInstruction_(input.code.size()),
        current_(rowWords_) {}

  std::unique_ptr<SlotLiveness> run() {
    if (!decode()) return nullptr;
    if (!jsrs_.empty()) findLiveReturnAddresses();
    flowTo(0, {}, current_.data());
    while (!worklist_.empty() && !malformed_) {
      int node = worklist_.back();
      worklist_.pop_back();
      execute(node);
    }
    if (malformed_) return nullptr;
    if (input_.keptType) markKeptLocals();
    findLiveLocals();
    return pack();
  }

 private:
  using Addresses = std::vector<SlotLiveness::ReturnAddress>;  // Sorted by slot.

  struct Handler {
    int start, end, target;
  };
  struct Node {
    int bci;
    int nextVariant;
    Addresses addresses;
    // The node's range in edges_: first the normal successors, and then the exception handlers.
    int firstEdge = 0, firstHandlerEdge = 0, endEdge = 0;
  };

  Instruction instructionAt(int bci) const { return {input_.code, bci}; }
  int codeSize() const { return static_cast<int>(input_.code.size()); }
  bool isInstruction(int bci) const { return bci >= 0 && bci < codeSize() && startsInstruction_[bci]; }
  uint32_t* rowOf(int node) { return &rows_[static_cast<size_t>(node) * rowWords_]; }
  uint32_t* references(uint32_t* row) const { return row + 1 + localWords_; }

  // Marks where instructions start, and lists the jsr instructions and the handlers. False if the code is malformed.
  bool decode() {
    for (int bci = 0; bci < codeSize(); bci = instructionAt(bci).nextBci()) {
      Instruction instruction = instructionAt(bci);
      if (!instruction.isWellFormed()) return false;
      startsInstruction_[bci] = true;
      if (isJsr(instruction.opcode())) jsrs_.push_back(bci);
      if (instruction.info().has(BytecodeInfo::kLoadsLocal | BytecodeInfo::kStoresLocal) &&
          instruction.localIndex() + slotCount(instruction.localType()) > input_.maxLocals) {
        return false;
      }
    }
    for (int at = 0; at + 8 <= static_cast<int>(input_.exceptionTable.size()); at += 8) {
      Instruction entry(input_.exceptionTable, at);
      handlers_.push_back({entry.u2(0), entry.u2(2), entry.u2(4)});
    }
    nodes_.reserve(codeSize() / 2 + 1);
    return true;
  }

  // Calls visit(bci) for the branch targets and the next instruction. The target of a ret and the exception handlers
  // are not included.
  template <typename Visit>
  static void forEachSuccessor(const Instruction& instruction, Visit visit) {
    const BytecodeInfo& info = instruction.info();
    if (info.has(BytecodeInfo::kBranch)) visit(instruction.branchTarget());
    if (info.has(BytecodeInfo::kSwitch)) {
      visit(instruction.defaultTarget());
      for (int i = 0; i < instruction.caseCount(); i++) visit(instruction.caseTarget(i));
    }
    if (!info.has(BytecodeInfo::kNoFallThrough)) visit(instruction.nextBci());
  }

  template <typename Visit>
  void forEachHandler(int bci, Visit visit) const {
    for (const Handler& handler : handlers_) {
      if (handler.start <= bci && bci < handler.end) visit(handler.target);
    }
  }

  // Calls visit(bci) for every place to which a ret through this local might return. That is the instruction after any
  // jsr, unless its subroutine begins by storing the address in another local.
  template <typename Visit>
  void forEachReturnSite(int local, Visit visit) const {
    for (int bci : jsrs_) {
      Instruction jsr = instructionAt(bci);
      if (!isInstruction(jsr.branchTarget())) continue;
      Instruction first = instructionAt(jsr.branchTarget());
      if (!first.info().has(BytecodeInfo::kStoresLocal) || first.localIndex() == local) visit(jsr.nextBci());
    }
  }

  // Finds, for each instruction, the locals that a ret may still read. flowTo() forgets the return addresses in all
  // other locals. A subroutine that is left without a ret leaves its address behind, and each such address would
  // otherwise multiply the number of nodes.
  void findLiveReturnAddresses() {
    returnAddressLocals_.resize(input_.code.size() * localWords_);
    std::vector<uint32_t> bits(localWords_);
    auto include = [&](int bci) {
      if (!isInstruction(bci)) return;
      for (int word = 0; word < localWords_; word++) bits[word] |= returnAddressLocalsAt(bci)[word];
    };
    for (bool changed = true; std::exchange(changed, false);) {
      for (int bci = codeSize() - 1; bci >= 0; bci--) {
        if (!isInstruction(bci)) continue;
        Instruction instruction = instructionAt(bci);
        std::ranges::fill(bits, 0);
        forEachSuccessor(instruction, include);
        if (instruction.info().has(BytecodeInfo::kStoresLocal)) assignBit(bits.data(), instruction.localIndex(), false);
        if (instruction.opcode() == Bytecode::ret) {
          forEachReturnSite(instruction.localIndex(), include);
          assignBit(bits.data(), instruction.localIndex(), true);
        }
        forEachHandler(bci, include);
        changed |= !std::equal(bits.begin(), bits.end(), returnAddressLocalsAt(bci));
        std::ranges::copy(bits, returnAddressLocalsAt(bci));
      }
    }
  }
  uint32_t* returnAddressLocalsAt(int bci) {
    return returnAddressLocals_.data() + static_cast<size_t>(bci) * localWords_;
  }

  // Follows one edge of the forward pass. Finds or creates the node for this bci and these return addresses, and merges
  // the stack in `row` into it. A slot stays a reference only if it is one on every path. The node is queued if it is
  // new or has changed.
  void flowTo(int bci, Addresses addresses, uint32_t* row) {
    malformed_ |= !isInstruction(bci) || nodes_.size() >= kMaxNodes;
    if (malformed_) return;
    std::erase_if(addresses, [&](auto held) {
      return held.slot < input_.maxLocals && !testBit(returnAddressLocalsAt(bci), held.slot);
    });
    int node = firstNode_[bci];
    for (size_t tried = 0; node != kNone && nodes_[node].addresses != addresses; node = nodes_[node].nextVariant) {
      malformed_ |= ++tried >= kMaxVariantsOfInstruction;
    }
    if (node == kNone) {
      node = static_cast<int>(nodes_.size());
      nodes_.push_back({bci, std::exchange(firstNode_[bci], node), std::move(addresses)});
      rows_.insert(rows_.end(), row, row + rowWords_);
      worklist_.push_back(node);
    } else {
      uint32_t* merged = rowOf(node);
      malformed_ |= merged[0] != row[0];
      uint32_t lost = 0;
      for (int word = 1 + localWords_; word < rowWords_; word++) {
        lost |= merged[word] & ~row[word];
        merged[word] &= row[word];
      }
      if (lost != 0) worklist_.push_back(node);
    }
    edges_.push_back(node);
  }

  // What the forward pass knows about one slot.
  struct Value {
    bool isReference = false;
    int returnBci = kNone;
  };

  int returnBciIn(int slot) const {
    auto found = std::ranges::find(addresses_, slot, &SlotLiveness::ReturnAddress::slot);
    return found == addresses_.end() ? kNone : found->bci;
  }

  void setReturnBci(int slot, int bci) {
    std::erase_if(addresses_, [&](auto held) { return held.slot == slot; });
    if (bci == kNone) return;
    addresses_.insert(std::ranges::lower_bound(addresses_, slot, {}, &SlotLiveness::ReturnAddress::slot), {slot, bci});
  }

  Value pop() {
    malformed_ |= current_[0] == 0;
    if (malformed_) return {};
    int slot = input_.maxLocals + static_cast<int>(--current_[0]);
    Value value{testBit(references(current_.data()), slot), returnBciIn(slot)};
    assignBit(references(current_.data()), slot, false);
    if (value.returnBci != kNone) setReturnBci(slot, kNone);
    return value;
  }

  void push(Value value) {
    malformed_ |= static_cast<int>(current_[0]) == input_.maxStack;
    if (malformed_) return;
    int slot = input_.maxLocals + static_cast<int>(current_[0]++);
    assignBit(references(current_.data()), slot, value.isReference);
    if (value.returnBci != kNone) setReturnBci(slot, value.returnBci);
  }

  void popSlots(int count) {
    while (count-- > 0) pop();
  }

  void pushType(BasicType type) {
    for (int i = 0; i < slotCount(type); i++) push({type == BasicType::Reference});
  }

  // Applies an instruction whose effect on the stack is given by the table of bytecodes.
  void applyFixedEffect(const Instruction& instruction) {
    const BytecodeInfo& info = instruction.info();
    std::array<Value, 4> popped;
    for (int i = info.pops - 1; i >= 0; i--) popped[i] = pop();
    for (char slot : info.pushed()) {
      push(slot <= '9' ? popped[slot - '0'] : Value{slot == 'A', slot == 'R' ? instruction.nextBci() : kNone});
    }
    if (info.has(BytecodeInfo::kStoresLocal) && !jsrs_.empty()) {
      for (int i = 0; i < info.pops; i++) setReturnBci(instruction.localIndex() + i, popped[i].returnBci);
    }
  }

  // Applies an instruction whose effect depends on its operands: an ldc, a field access, a call or multianewarray.
  void applyOperandEffect(const Instruction& instruction) {
    Bytecode opcode = instruction.opcode();
    if (opcode == Bytecode::multianewarray) {
      popSlots(instruction.dimensions());
      return pushType(BasicType::Reference);
    }
    std::string_view descriptor = input_.descriptorAt(input_.pool, instruction.poolIndex());
    bool isInvoke = instruction.info().has(BytecodeInfo::kInvoke);
    malformed_ |= descriptor.empty() || descriptor.starts_with('(') != isInvoke;
    if (malformed_) return;
    if (isInvoke) {
      bool hasReceiver = opcode != Bytecode::invokestatic && opcode != Bytecode::invokedynamic;
      popSlots(MethodDescriptor(descriptor).parameterSlots() + (hasReceiver ? 1 : 0));
      return pushType(MethodDescriptor(descriptor).returnType());
    }
    BasicType type = basicTypeOf(descriptor[0]);
    if (opcode == Bytecode::getfield || opcode == Bytecode::putfield) pop();
    if (opcode == Bytecode::putstatic || opcode == Bytecode::putfield) return popSlots(slotCount(type));
    pushType(type);
  }

  // Makes the node's state the current one.
  void load(int node) {
    std::copy_n(rowOf(node), rowWords_, current_.begin());
    addresses_ = nodes_[node].addresses;
  }

  // One step of the forward pass: applies the node's instruction, and passes the result on to its successors.
  void execute(int node) {
    Instruction instruction = instructionAt(nodes_[node].bci);
    auto flow = [&](int bci) { flowTo(bci, addresses_, current_.data()); };
    load(node);
    if (instruction.info().pops < 0) {
      applyOperandEffect(instruction);
    } else {
      applyFixedEffect(instruction);
    }
    nodes_[node].firstEdge = static_cast<int>(edges_.size());
    forEachSuccessor(instruction, flow);
    if (instruction.opcode() == Bytecode::ret) flow(returnBciIn(instruction.localIndex()));

    nodes_[node].firstHandlerEdge = static_cast<int>(edges_.size());
    forEachHandler(instruction.bci(), [&](int bci) {
      load(node);
      popSlots(static_cast<int>(current_[0]));
      push({true});
      flow(bci);
    });
    nodes_[node].endEdge = static_cast<int>(edges_.size());
  }

  // Marks the kept locals as live. The backward pass only adds to that.
  void markKeptLocals() {
    for (size_t node = 0; node < nodes_.size(); node++) {
      uint32_t* row = rowOf(static_cast<int>(node));
      for (int local = 0; local < input_.maxLocals; local++) {
        BasicType type = input_.keptType(nodes_[node].bci, local);
        for (int i = 0; i < slotCount(type); i++) assignBit(row + 1, local + i, true);
        if (type == BasicType::Reference) assignBit(references(row), local, true);
      }
    }
  }

  // Adds the live locals of the nodes at the ends of these edges to current_.
  void includeLocals(int firstEdge, int endEdge) {
    // The last word of the locals' reference bits also holds bits of the stack, which must be masked out.
    int spareBits = localWords_ * 32 - input_.maxLocals;
    for (int edge = firstEdge; edge < endEdge; edge++) {
      const uint32_t* row = rowOf(edges_[edge]);
      for (int word = 1; word <= 2 * localWords_; word++) {
        current_[word] |= word == 2 * localWords_ ? row[word] & ~0U >> spareBits : row[word];
      }
    }
  }

  // One step of the backward pass: computes a node's live locals from those of its successors. Returns whether they
  // grew. What a handler needs is added last, since the exception may come before the instruction's store.
  bool updateLiveLocals(int index) {
    const Node& node = nodes_[index];
    Instruction instruction = instructionAt(node.bci);
    std::ranges::fill(current_, 0);
    includeLocals(node.firstEdge, node.firstHandlerEdge);
    if (instruction.info().has(BytecodeInfo::kLoadsLocal | BytecodeInfo::kStoresLocal)) {
      bool loads = instruction.info().has(BytecodeInfo::kLoadsLocal);
      BasicType type = instruction.localType();
      for (int i = 0; i < slotCount(type); i++) {
        assignBit(&current_[1], instruction.localIndex() + i, loads);
        assignBit(references(current_.data()), instruction.localIndex() + i, loads && type == BasicType::Reference);
      }
    }
    includeLocals(node.firstHandlerEdge, node.endEdge);

    uint32_t* row = rowOf(index);
    uint32_t gained = 0;
    for (int word = 1; word <= 2 * localWords_; word++) {
      gained |= current_[word] & ~row[word];
      row[word] |= current_[word];
    }
    return gained != 0;
  }

  template <typename Visit>
  void forEachVariant(int bci, Visit visit) const {
    for (int node = firstNode_[bci]; node != kNone; node = nodes_[node].nextVariant) visit(node);
  }

  // The backward pass. It sweeps the code from its end until nothing changes. Without backward edges, one sweep is
  // enough.
  void findLiveLocals() {
    bool goesBack = false;
    for (const Node& node : nodes_) {
      for (int edge = node.firstEdge; edge < node.endEdge; edge++) goesBack |= nodes_[edges_[edge]].bci <= node.bci;
    }
    int sweeps = 0;
    for (bool changed = true; std::exchange(changed, false);) {
      for (int bci = codeSize() - 1; bci >= 0; bci--) {
        forEachVariant(bci, [&](int node) { changed |= updateLiveLocals(node) && goesBack; });
      }
      // A sweep in the order of bcis carries liveness over only one backward jump, so a long chain of such jumps would
      // need a sweep for each. If the usual number was not enough, also sweep in the reverse of the order in which the
      // nodes were reached, which follows a whole chain at once.
      if (!changed || ++sweeps < kSweepsForUsualCode) continue;
      for (int node = static_cast<int>(nodes_.size()) - 1; node >= 0; node--) updateLiveLocals(node);
    }
  }

  // Returns the index of a row in `rows` that equals `row`. It reuses the last row with the same hash if that is equal,
  // and otherwise appends a copy.
  uint32_t appendOrShareRow(const uint32_t* row, std::vector<uint32_t>& rows) {
    uint32_t hash = 0;
    for (int word = 0; word < rowWords_; word++) hash = (hash + row[word]) * 0x9e3779b1;
    size_t& recent = recentRows_[hash >> 24];
    if (rows.empty() || !std::equal(row, row + rowWords_, &rows[recent])) {
      recent = rows.size();
      rows.insert(rows.end(), row, row + rowWords_);
    }
    return recent / rowWords_;
  }

  // Builds the compact result from the nodes.
  std::unique_ptr<SlotLiveness> pack() {
    auto result = std::make_unique<SlotLiveness>();
    result->maxLocals_ = input_.maxLocals;
    result->rowWords_ = rowWords_;
    result->rowOfBci_.assign(input_.code.size(), SlotLiveness::kUnreachable);
    for (int bci = 0; bci < codeSize(); bci++) {
      forEachVariant(bci, [&](int node) {
        uint32_t row = appendOrShareRow(rowOf(node), result->rows_);
        result->rowOfBci_[bci] = jsrs_.empty() ? row : 0;
        if (jsrs_.empty()) return;
        Addresses live = nodes_[node].addresses;
        std::erase_if(live,
                      [&](auto held) { return held.slot < input_.maxLocals && !testBit(rowOf(node) + 1, held.slot); });
        result->variants_.push_back({bci, row, std::move(live)});
      });
    }
    result->rows_.shrink_to_fit();
    return result;
  }

  const LivenessInput& input_;
  const int localWords_;
  const int rowWords_;
  std::vector<int> firstNode_;  // By bci.
  std::vector<bool> startsInstruction_;
  std::vector<Handler> handlers_;
  std::vector<int> jsrs_;
  std::vector<uint32_t> returnAddressLocals_;  // By bci, the locals that a ret may still read.
  std::vector<Node> nodes_;
  std::vector<uint32_t> rows_;  // By node, in the layout of SlotState.
  std::vector<int> edges_;
  std::vector<int> worklist_;
  std::vector<uint32_t> current_;
  Addresses addresses_;
  std::array<size_t, 256> recentRows_{};
  bool malformed_ = false;
};

std::unique_ptr<SlotLiveness> SlotLiveness::compute(const LivenessInput& input) {
  return LivenessAnalysis(input).run();
}

bool SlotLiveness::mayHoldReturnAddress(int bci, int local, int returnBci) const {
  return std::ranges::any_of(variantsAt(bci), [&](const Variant& variant) {
    return std::ranges::count(variant.addresses, ReturnAddress{local, returnBci}) != 0;
  });
}

std::span<const SlotLiveness::Variant> SlotLiveness::variantsAt(int bci) const {
  auto first = std::ranges::lower_bound(variants_, bci, {}, &Variant::bci);
  return {first, std::ranges::upper_bound(variants_, bci, {}, &Variant::bci)};
}

}  // namespace moka
