// The format of a Throwable's backtrace: a long[] that holds one TraceFrame in each element, youngest first. The
// collector keeps those methods' classes loaded while the Throwable is alive.
#pragma once

#include "runtime/base/rules.h"
#include "runtime/object/heap.h"
#include "runtime/object/method.h"
#include "runtime/object/well_known.h"

namespace moka {

struct TraceFrame {
  Low<Method> method;
  uint16_t bci;
  bool followsHidden;  // The frame before this one was left out.
};
static_assert(sizeof(TraceFrame) == sizeof(int64_t));

// The results of these two point into the heap, and so last only as long as the scope.
inline std::span<const TraceFrame> framesIn(Object* backtrace, const NoSafepointScope& /*still*/) {
  if (backtrace == nullptr) return {};
  return {backtrace->elements<TraceFrame>(), static_cast<size_t>(backtrace->length())};
}

inline std::span<const TraceFrame> backtraceOf(Object* throwable, const NoSafepointScope& still) {
  return framesIn(heap::load(throwable, offsets.Throwable_backtrace), still);
}

}  // namespace moka
