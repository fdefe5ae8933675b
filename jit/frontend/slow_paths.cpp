// The functions behind jit/ir/slow_paths.h.
#include "jit/frontend/runtime_support.h"
#include "jit/frontend/vm_oracle.h"
#include "runtime/code/object_stack.h"
#include "runtime/exec/runtime_calls.h"
#include "runtime/heap/allocation.h"
#include "runtime/object/heap.h"
#include "runtime/thread/biased_locking.h"
#include "runtime/thread/locking.h"
#include "runtime/thread/monitor.h"

namespace moka::jit {
namespace {

// Compiled code assumes that a new object is young, and stores into it without the write barrier until the next
// safepoint. This one may be old.
Result<Handle> newInstanceSlowly(Thread& self, Class* klass) {
  Handle object = MOKA_TRY(newInstance(self, klass));
  heap::exemptFromBarrier(object.get());
  return object;
}

Result<Handle> newArraySlowly(Thread& self, Class* klass, int32_t length) { return newArray(self, klass, length); }

// Gives the thread an object stack, and then allocates in the heap. So a thread gets one only when a site that could
// use it has taken its slow path.
template <auto kAllocate, typename... Arguments>
Result<Handle> providingStack(Thread& self, Arguments... arguments) {
  object_stack::provide(self);
  return kAllocate(self, arguments...);
}

void exitSlowly(Thread* self, Object* object) {
  if (!Monitor::tryExit(*self, object)) locking::exit(*self, object);
}

// Tries to take an inflated lock, one that the thread took before its youngest, or a new bias. As a leaf it is cheaper
// than the stub, which saves every register.
int32_t tryEnter(Thread* self, Object* object) {
  return Monitor::tryEnter(self, object) || locking::tryReenter(*self, object) ||
         (flags::UseBiasedLocking && biased_locking::tryEnter(self->stack.lockStack, object));
}

int32_t settleBiasedEnter(Thread* self) { return biased_locking::settleEnter(self->stack.lockStack); }

void settleBiasedExit(Thread* self, Object* object) {
  if (!biased_locking::settleExit(self->stack.lockStack)) locking::exit(*self, object);
}

// Marks the cards of the elements from one index to another, both included.
void markElements(Object* array, int64_t first, int64_t last) {
  int64_t from = std::max<int64_t>(std::min(first, last), 0);
  int64_t to = std::min<int64_t>(std::max(first, last) + 1, array->length());
  int shift = array->klass()->elementShift;
  if (from < to) heap::markCards(array->elements<char>() + (from << shift), (to - from) << shift);
}

}  // namespace

const void* VmOracle::addressOf(SlowPath path) {
  switch (path) {
    case SlowPath::CheckStack: return runtimeStub<checkStackAndPoll>();
    case SlowPath::Poll: return runtimeStub<pollInLoop>();
    case SlowPath::NewInstance: return runtimeStub<newInstanceSlowly>();
    case SlowPath::NewInstanceWantingStack: return runtimeStub<providingStack<newInstanceSlowly, Class*>>();
    case SlowPath::NewArray: return runtimeStub<newArraySlowly>();
    case SlowPath::NewArrayWantingStack: return runtimeStub<providingStack<newArraySlowly, Class*, int32_t>>();
    case SlowPath::EnterMonitor: return stubs::enterMonitor();
    case SlowPath::TryEnterMonitor: return leaf(tryEnter);
    case SlowPath::SettleBiasedEnter: return leaf(settleBiasedEnter);
    case SlowPath::SettleBiasedExit: return leaf(settleBiasedExit);
    case SlowPath::MarkElements: return leaf(markElements);
    case SlowPath::ExitMonitor: return leaf(exitSlowly);
  }
  MOKA_UNREACHABLE();
}

}  // namespace moka::jit
