// What one compilation leaves for those who watch it: where each node and instruction comes from, and what was decided.
//
// A graph has a trace only if a flag asks for one, and a trace never changes the code. All of it is inline or plain
// data, because the LLVM module adds to it.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "jit/ir/graph.h"

namespace moka::jit {

using PositionId = uint32_t;  // An index into Trace::positions.
inline constexpr PositionId kNoPosition = 0;

// A bytecode, and the call through which its method was inlined.
struct Position {
  Method* method = nullptr;
  int32_t bci = 0;
  PositionId caller = kNoPosition;
};

struct CallDecision {
  PositionId position;
  int depth;
  Method* callee;
  bool isInlined;
  const char* reason;  // A literal.
};

struct AllocationFate {
  PositionId position;
  std::string className;
  const char* fate;  // A literal.
  std::string reason;
};

// The machine code from this offset to that of the next mark comes from the position.
struct CodeMark {
  uint32_t offset;
  PositionId position;
};

struct ListingLine {
  std::string text;
  PositionId position;
};

class Trace {
 public:
  bool marksCode = false;  // The back end is to fill in `codeMarks` and `codeEnd`.
  bool keepsLlvm = false;  // And `llvmLines`, which needs marksCode.
  std::function<void(const Graph&, std::string_view pass)> afterPass;

  std::vector<Position> positions{1};
  std::vector<CallDecision> calls;  // In the order of parsing, so a call precedes those that were inlined with it.
  std::vector<AllocationFate> allocations;
  std::vector<CodeMark> codeMarks;  // By rising offset.
  uint32_t codeEnd = 0;             // The offset after the last instruction. Constants and padding may follow.
  std::vector<ListingLine> llvmLines;

  // The position that new nodes get. Without one, they take that of their first input that has one.
  PositionId current = kNoPosition;

  void moveTo(int depth, Method* method, int bci) {
    inlined_.resize(depth + 1);
    positions.push_back({method, bci, depth > 0 ? inlined_[depth - 1] : kNoPosition});
    current = inlined_[depth] = static_cast<PositionId>(positions.size() - 1);
  }

  // Back at the call, after an inlined method.
  void returnTo(int depth) {
    inlined_.resize(depth + 1);
    current = inlined_[depth];
  }

  void noteCall(Method* callee, bool isInlined, const char* reason) {
    calls.push_back({current, static_cast<int>(inlined_.size()) - 1, callee, isInlined, reason});
  }

  PositionId positionOf(const Node* node) const {
    return node->id < ofNodes_.size() ? ofNodes_[node->id] : kNoPosition;
  }

  void place(const Node* node, PositionId position) {
    if (ofNodes_.size() <= node->id) ofNodes_.resize(node->id + 1);
    ofNodes_[node->id] = position;
  }

  void placeNew(const Node* node) {
    if (node->has(kFloating)) return;
    PositionId position = current;
    for (const Node* input : node->inputs) {
      if (position == kNoPosition && input != nullptr) position = positionOf(input);
    }
    place(node, position);
  }

  void markCode(uint32_t offset, PositionId position) {
    if (!marksCode) return;
    if (!codeMarks.empty() && codeMarks.back().offset == offset) codeMarks.pop_back();
    if (codeMarks.empty() || codeMarks.back().position != position) codeMarks.push_back({offset, position});
  }

 private:
  std::vector<PositionId> inlined_;  // The position in each method being parsed, from the root on.
  std::vector<PositionId> ofNodes_;  // By node id.
};

}  // namespace moka::jit
