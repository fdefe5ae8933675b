#include "runtime/code/thread_roots.h"

#include "runtime/code/frame.h"
#include "runtime/thread/thread_record.h"

namespace moka {

void visitThreadRoots(Thread& thread, RootVisitor& visitor) {
  visitor.visit(&thread.pendingException);
  visitor.visit(&thread.javaThread);
  visitor.visit(&ThreadRecord::of(thread).stopException);
  thread.handles.visit(visitor);
  for (FrameLock& lock : thread.frameLocks) visitor.visit(&lock.object);
  for (uintptr_t& entry : thread.lockStack.entries()) {
    Object* object = LockStack::objectOf(entry);
    visitor.visit(&object);
    entry = reinterpret_cast<uintptr_t>(object) | (entry & LockStack::kRecursive);
  }
  visitFrameRoots(thread, visitor);
}

}  // namespace moka
