// Lists the places where the emitted code holds an address, as CodeImage::relocations.
//
// The assembler does not say where in an instruction it puts an operand. So the emitter announces each address as it
// makes the operand, and its four bytes are then looked for among the few instructions that have just been emitted.
#pragma once

#include <vector>

#include "jit/ir/graph.h"
#include "runtime/base/byte_reader.h"
#include "runtime/code/code_image.h"

namespace moka::jit::baseline {

class AddressFinder {
 public:
  explicit AddressFinder(CodeImage& image) : image_(image) {}

  // Announces that `address + offset` is about to be emitted once, and returns that sum.
  int64_t expect(int64_t address, int64_t offset = 0);
  // The same for a floating node: an Address, or the root slot of an Object. A Const needs no announcement.
  int64_t bitsOf(const Node* value, int64_t offset = 0) {
    return value->isConst() ? value->asInteger() + offset : expect(value->rawPayload, offset);
  }

  // Looks for the announced addresses in the part of the code that is new since the last call. If other bytes happen
  // to look like one, the image is marked as lacking relocations.
  void findIn(Bytes code);

 private:
  struct Expected {
    uint32_t word;
    uint32_t target;
    bool operator==(const Expected&) const = default;
  };

  CodeImage& image_;
  std::vector<Expected> expected_;
  size_t searched_ = 0;
};

}  // namespace moka::jit::baseline
