// A record of one compilation for the event log, the report and the listings: the bytecode that each node and
// instruction comes from, and the decisions on inlining and allocation.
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

// What LLVM's vectoriser did with an innermost loop.
struct LoopOutcome {
  PositionId position;
  bool isVectorized;
  std::string obstacle;
};

// Says that the machine code from this offset up to the next mark was generated for the position.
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
  bool marksCode = false;   // Asks the back end to fill in `codeMarks` and `codeEnd`.
  bool keepsLlvm = false;   // Asks it to fill in `llvmLines` as well. Needs marksCode.
  bool listsNodes = false;  // Asks for `nodes`.
  std::function<void(const Graph&, std::string_view pass)> afterPass;

  std::vector<Position> positions{1};
  std::vector<CallDecision> calls;  // In the order of parsing, so a call precedes those that were inlined with it.
  std::vector<AllocationFate> allocations;
  std::vector<LoopOutcome> loops;
  std::vector<Node*> nodes;         // All that the graph has ever had, by id.
  std::vector<CodeMark> codeMarks;  // By rising offset.
  uint32_t codeEnd = 0;             // The offset after the last instruction. Constants and padding may follow.
  std::vector<ListingLine> llvmLines;

  // The position that new nodes get. If it is kNoPosition, a new node takes that of its first input that has one.
  PositionId current = kNoPosition;

  // Makes a bytecode the current position. `depth` is 0 in the method being compiled, and grows with each inlined call.
  void moveTo(int depth, Method* method, int bci) {
    inlined_.resize(depth + 1);
    positions.push_back({method, bci, depth > 0 ? inlined_[depth - 1] : kNoPosition});
    current = inlined_[depth] = static_cast<PositionId>(positions.size() - 1);
  }

  // Makes the call at this depth the current position again, after its callee has been inlined.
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

  void placeNew(Node* node) {
    if (listsNodes) nodes.push_back(node);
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
