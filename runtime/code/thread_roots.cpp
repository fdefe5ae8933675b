#include "runtime/code/thread_roots.h"

#include "runtime/code/debugged_frames.h"
#include "runtime/code/frame.h"
#include "runtime/thread/thread_list.h"

namespace moka {

void visitThreadRoots(Thread& thread, RootVisitor& visitor) {
  visitor.visit(&thread.pendingException);
  visitor.visit(&thread.javaThread);
  visitor.visit(&thread.requests.stopException);
  thread.handles.visit(visitor);
  for (FrameLock& lock : thread.stack.frameLocks) visitor.visit(&lock.object);
  for (uintptr_t& entry : thread.stack.lockStack.entries()) {
    Object* object = LockStack::objectOf(entry);
    visitor.visit(&object);
    entry = reinterpret_cast<uintptr_t>(object) | (entry & LockStack::kRecursive);
  }
  if (thread.debug.frames != nullptr) thread.debug.frames->visitRoots(visitor);
  visitFrameRoots(thread, visitor);
}

}  // namespace moka
