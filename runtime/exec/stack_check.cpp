#include "runtime/exec/stack_check.h"

#include "runtime/code/frame.h"
#include "runtime/link/errors.h"

namespace moka {
namespace {

// The JDK annotates the methods of its locks that a stack overflow would leave half done with @ReservedStackAccess.
// Those methods and their callees may use this many bytes below the stack limit. The limit itself does not move, so
// each of their calls takes this slow path, and the overflow is thrown by the first call after the annotated method has
// returned.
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
