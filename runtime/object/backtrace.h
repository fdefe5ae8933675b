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

// The result points into the heap, and so lasts only as long as the scope.
inline std::span<const TraceFrame> backtraceOf(Object* throwable, const NoSafepointScope& /*still*/) {
  Object* array = heap::load(throwable, offsets.Throwable_backtrace);
  if (array == nullptr) return {};
  return {array->elements<TraceFrame>(), static_cast<size_t>(array->length())};
}

}  // namespace moka
