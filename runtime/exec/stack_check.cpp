#include "runtime/exec/stack_check.h"

#include "runtime/code/frame.h"
#include "runtime/link/errors.h"

namespace moka {
namespace {

// The JDK's locks mark the methods that an overflow would leave half done. These and their callees may pass the limit.
// The limit itself stays, so each such call comes here, and the first call after the marked method overflows.
constexpr size_t kReservedBytes = size_t{16} << 10;
constexpr int kFramesSearched = 64;

bool hasReservedStackAccess(Thread& self) {
  int depth = 0;
  for (JavaFrames frames(self); !frames.atEnd() && depth < kFramesSearched; frames.next(), depth++) {
    if (frames.method()->has(Trait::ReservedStackAccess)) return true;
  }
  return false;
}

}  // namespace

Result<void> checkStack(Thread& self, const void* bottom) {
  auto address = reinterpret_cast<uintptr_t>(bottom);
  if (address >= self.os.realStackLimit) return {};
  if (address >= self.os.realStackLimit - kReservedBytes && hasReservedStackAccess(self)) return {};
  return raiseStackOverflow(self);
}

}  // namespace moka
