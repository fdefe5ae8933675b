// Remembers where the references lie in frames that are stopped at a given place.
//
// Finding that out takes a search and a chain of loads for each frame. A collection can afford it, but a virtual thread
// needs it for all its frames at each yield, and mostly for the same places as before.
#pragma once

#include <array>
#include <span>

#include "runtime/code/frame.h"
#include "runtime/code/interpreter_entries.h"

namespace moka {

struct FrameShape {
  static constexpr size_t kMostReferences = 19;  // With these, a shape fills one cache line.

  // The place: a return address in compiled code, or for an interpreted frame its bytecode and the depth of its stack.
  const void* place = nullptr;
  CompiledMethod* code = nullptr;
  uint32_t epoch = 0;
  int32_t depth = 0;
  uint16_t count = 0;
  std::array<int16_t, kMostReferences> offsets{};  // In slots, from the frame pointer.

  std::span<const int16_t> references() const { return {offsets.data(), count}; }
};

// The calling thread's cache of shapes. It is valid until the next safepoint.
class FrameShapes {
 public:
  FrameShapes();

  // The shape of the frame that the link leads to, or null if it is not known.
  const FrameShape* find(FrameLink* link) const {
    auto [place, depth] = placeOf(link);
    const FrameShape& shape = entryFor(place);
    return shape.place == place && shape.depth == depth && shape.epoch == epoch_ ? &shape : nullptr;
  }

  // Notes the references of a frame that has no derived pointers, unless no shape can describe it.
  void add(const Frame& frame, std::span<Slot* const> references);

 private:
  static constexpr int kIndexBits = 9;

  static std::pair<const void*, int32_t> placeOf(FrameLink* link) {
    if (!interpreter.contains(link->returnAddress)) return {link->returnAddress, 0};
    InterpreterFrame& frame = InterpreterFrame::at(link->callerFrame);
    if (frame.method == nullptr || frame.bcp == nullptr) return {frame.method, 0};
    return {frame.bcp, static_cast<int32_t>(reinterpret_cast<Slot*>(&frame) - frame.sp)};
  }

  FrameShape& entryFor(const void* place) const {
    return table_[static_cast<uint32_t>(reinterpret_cast<uintptr_t>(place)) * 0x9e3779b9 >> (32 - kIndexBits)];
  }

  FrameShape* table_;
  uint32_t epoch_;
};

}  // namespace moka
