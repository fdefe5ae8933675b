// A reference that failed to resolve with a LinkageError fails the same way ever after (JVMS 5.4.3).
#pragma once

#include "runtime/base/result.h"
#include "runtime/object/class.h"

namespace moka {

// `cell` is the address that would have held the result.
Result<void> repeatEarlierFailure(Thread& self, Class* from, const void* cell);
void rememberPendingFailure(Thread& self, Class* from, const void* cell);

template <typename Resolve>
auto resolveOnce(Thread& self, Class* from, const void* cell, Resolve resolve) -> decltype(resolve()) {
  MOKA_TRY(repeatEarlierFailure(self, from, cell));
  auto result = resolve();
  if (!result) rememberPendingFailure(self, from, cell);
  return result;
}

}  // namespace moka
