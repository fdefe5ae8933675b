#include "jit/deopt/abandoned_frames.h"

#include <bit>
#include <limits>

#include "runtime/bytecode/constant_pool.h"
#include "runtime/code/compiled_method.h"
#include "runtime/link/errors.h"
#include "runtime/thread/locking.h"

namespace moka::jit {
namespace {

// How many frames this thread has abandoned while the present OutOfMemoryError unwinds its stack.
thread_local uint32_t abandonedFrames = 0;

// Whether a `catch` of the scope may stop the exception; a `finally` does not count. A handler whose class is not yet
// resolved may match.
bool mayCatch(const Scope& scope, const Class* exception) {
  const Method& method = *scope.method;
  for (int i = 0; i < method.handlerCount; i++) {
    ExceptionHandler handler = method.handler(i);
    if (handler.classIndex == 0 || scope.bci < handler.start || scope.bci >= handler.end) continue;
    auto* caught = method.pool().resolved<Class>(handler.classIndex);
    if (caught == nullptr || exception->isSubtypeOf(caught)) return true;
  }
  return false;
}

void releaseLocks(Thread& self, const Frame& frame, const Scope& scope) {
  const Location* locks = frame.code().image.values.data() + scope.firstValue + scope.localCount + scope.stackCount;
  for (int i = scope.lockCount; i-- > 0;) {
    bool isElided = i < std::numeric_limits<decltype(scope.elidedLocks)>::digits && (scope.elidedLocks >> i & 1) != 0;
    if (!isElided) static_cast<void>(locking::exit(self, frame.read(locks[i]).ref));
  }
}

}  // namespace

// Abandoning a frame may free memory, but collecting for every frame of a deep recursion would take minutes. So it
// collects after 1, 2, 4, ... abandoned frames, and for every frame that could catch the error.
WhenSpent effortToSave(Thread& self, const Frame& top) {
  if (abandonedFrames != 0 && !pendingExceptionIs(self, Error::OutOfMemory)) abandonedFrames = 0;
  if (abandonedFrames == 0 || std::has_single_bit(abandonedFrames)) return WhenSpent::Collect;
  const std::vector<Scope>& scopes = top.code().image.scopes;
  for (int32_t index = top.site().scope; index != Scope::kNone; index = scopes[index].caller) {
    if (mayCatch(scopes[index], self.pendingException->klass())) return WhenSpent::Collect;
  }
  return WhenSpent::Refuse;
}

void abandon(Thread& self, const Frame& top) {
  abandonedFrames++;
  const std::vector<Scope>& scopes = top.code().image.scopes;
  for (int32_t index = top.site().scope; index != Scope::kNone; index = scopes[index].caller) {
    releaseLocks(self, top, scopes[index]);
  }
  if (!pendingExceptionIs(self, Error::OutOfMemory)) raiseOutOfMemory(self, "Java heap space");
}

}  // namespace moka::jit
