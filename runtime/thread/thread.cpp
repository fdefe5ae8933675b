#include "runtime/thread/thread.h"

#include "runtime/code/frame.h"
#include "runtime/object/roots.h"
#include "runtime/thread/thread_record.h"

namespace moka {

void Thread::visitRoots(RootVisitor& visitor) {
  visitor.visit(&pendingException);
  visitor.visit(&javaThread);
  visitor.visit(&ThreadRecord::of(*this).stopException);
  handles.visit(visitor);
  for (FrameLock& lock : frameLocks) visitor.visit(&lock.object);
  for (uintptr_t& entry : lockStack.entries()) {
    Object* object = LockStack::objectOf(entry);
    visitor.visit(&object);
    entry = reinterpret_cast<uintptr_t>(object) | (entry & LockStack::kRecursive);
  }
  visitFrameRoots(*this, visitor);
}

}  // namespace moka
