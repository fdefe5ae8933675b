#include "runtime/code/frame_shapes.h"

#include <algorithm>
#include <utility>

#include "runtime/bytecode/slot_liveness.h"
#include "runtime/code/code_events.h"
#include "runtime/object/events.h"

namespace moka {
namespace {

// Rises whenever code or bytecode is freed, since its addresses may then come to mean other places.
uint32_t epoch = 1;
const Subscription kOnFreedCode(events::codeIsBeingFreed, [](const auto&... /*arguments*/) { epoch++; });
const Subscription kOnUnloading(events::classesUnloading, [](const auto&... /*arguments*/) { epoch++; });

// The calling thread's table, made at first use.
thread_local FrameShape* ownTable = nullptr;
const Subscription kOnThreadEnd(events::threadEnded,
                                [](Thread& /*self*/) { delete[] std::exchange(ownTable, nullptr); });

}  // namespace

FrameShapes::FrameShapes() : epoch_(epoch) {
  if (ownTable == nullptr) ownTable = new FrameShape[size_t{1} << kIndexBits];
  table_ = ownTable;
}

void FrameShapes::add(const Frame& frame, std::span<Slot* const> references) {
  bool isCompiled = frame.kind() == Frame::Kind::Compiled;
  // In a subroutine, what is live depends on the values of the locals too.
  auto hasSubroutines = [&] {
    InterpreterFrame& interpreted = frame.interpreted();
    return interpreted.method != nullptr && interpreted.bcp != nullptr &&
           interpreted.method->liveness().hasSubroutines();
  };
  if (references.size() > FrameShape::kMostReferences || (isCompiled ? frame.willDeoptimize() : hasSubroutines()))
    return;

  auto [place, depth] = placeOf(frame.calleeLink());
  FrameShape shape{.place = place, .code = isCompiled ? &frame.code() : nullptr, .epoch = epoch_, .depth = depth};
  for (Slot* slot : references) {
    ptrdiff_t offset = slot - reinterpret_cast<Slot*>(frame.framePointer());
    if (offset != static_cast<int16_t>(offset)) return;
    shape.offsets[shape.count++] = static_cast<int16_t>(offset);
  }
  entryFor(place) = shape;
}

}  // namespace moka
