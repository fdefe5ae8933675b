#include "runtime/code/thread_roots.h"

#include "runtime/code/debugged_frames.h"
#include "runtime/code/frame.h"
#include "runtime/thread/thread_list.h"

namespace moka {
namespace {

void visitLockEntries(std::span<uintptr_t> entries, RootVisitor& visitor) {
  for (uintptr_t& entry : entries) {
    Object* object = LockStack::objectOf(entry);
    visitor.visit(&object);
    if (object == LockStack::objectOf(entry)) continue;  // While marking reads them, a revocation may change entries.
    entry = reinterpret_cast<uintptr_t>(object) | (entry & LockStack::kKindMask);
  }
}

}  // namespace

void visitThreadRoots(Thread& thread, RootVisitor& visitor) {
  visitor.visit(&thread.pendingException);
  visitor.visit(&thread.javaThread);
  visitor.visit(&thread.currentThread);
  visitor.visit(&thread.scopedValueCache);
  visitor.visit(&thread.requests.stopException);
  for (Object*& array : thread.gc.pinned) visitor.visit(&array);
  thread.handles.visit(visitor);
  for (FrameLock& lock : thread.stack.frameLocks) visitor.visit(&lock.object);
  visitLockEntries(thread.stack.lockStack.entries(), visitor);
  for (RunningContinuation* entry = thread.stack.continuation; entry != nullptr; entry = entry->outer) {
    visitLockEntries(entry->carrierLocks, visitor);
  }
  if (thread.debug.frames != nullptr) thread.debug.frames->visitRoots(visitor);
  visitFrameRoots(thread, visitor);
}

}  // namespace moka
