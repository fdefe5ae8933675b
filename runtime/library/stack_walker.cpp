// java.lang.StackWalker. The position of a walk is a JavaFrames object in the C++ frame of callStackWalk(). Java code
// holds its address, as the "anchor", and passes it back to fetch more frames.
#include <algorithm>

#include "runtime/library/member_name.h"
#include "runtime/library/stack_traces.h"
#include "runtime/library/support.h"

namespace moka::library {
namespace {

constexpr int64_t kClassesOnly = 0x2, kGetCallerClass = 0x4, kShowHidden = 0x20, kLiveFrames = 0x100;
constexpr std::string_view kWalkerBase = "java/lang/StackStreamFactory$AbstractStackWalker";

bool isPartOfWalker(const Class* klass) {
  return klass->name == "java/lang/StackWalker" || klass->name == kWalkerBase ||
         (klass->super != nullptr && klass->super->name == kWalkerBase);
}

// Stores up to `count` more frames in `batch`, from index `start` on. Returns the index after the last one stored.
Result<int32_t> fillBatch(Thread& self, JavaFrames& frames, int64_t mode, int32_t count, int32_t start, Handle batch) {
  if (!batch) return raise(self, Error::NullPointer, "frames_array is NULL");
  if (start < 0 || count > batch->length() - start)
    return raise(self, Error::IllegalArgument, "not enough space in buffers");
  bool showsHidden = (mode & kShowHidden) != 0 && (mode & kGetCallerClass) == 0;
  int32_t index = start;
  for (; !frames.atEnd() && index - start < count; frames.next()) {
    Method& method = *frames.method();
    if (!showsHidden && isHiddenFrame(method)) continue;
    if ((mode & kGetCallerClass) != 0 && index == start && method.has(Trait::CallerSensitive)) {
      return raise(self, Error::UnsupportedOperation,
                   "StackWalker::getCallerClass called from @CallerSensitive '{}' method", method.externalName());
    }
    if ((mode & kClassesOnly) != 0) {
      setElement(batch, index++, method.holder->mirror());
      continue;
    }
    HandleScope scope(self);
    Handle info = getElement(self, batch, index++);
    setMemberMethod(getField(self, info, "memberName").asHandle(), method, method.holder, true);
    setField(info, "bci", int32_t{std::max(frames.bci(), 0)});
  }
  return index;
}

Result<Handle> callStackWalk(Thread& self, Handle walker, int64_t mode, int32_t skip, int32_t count, int32_t start,
                             Handle batch) {
  if ((mode & kLiveFrames) != 0) return raiseUnsupported(self, "LiveStackFrame");
  JavaFrames frames(self);
  while (!frames.atEnd() && isPartOfWalker(frames.method()->holder)) frames.next();
  for (int32_t i = 0; i < skip && !frames.atEnd(); i++) frames.next();
  int32_t end = MOKA_TRY(fillBatch(self, frames, mode, count, start, batch));

  Method* consume = requiredMethod(walker->klass(), "doStackWalk", "(JIIII)Ljava/lang/Object;");
  return MOKA_TRY(callMethod(self, consume, {walker, reinterpret_cast<int64_t>(&frames), skip, count, start, end}))
      .asHandle();
}

Result<int32_t> moreStackWalk(Thread& self, Unused /*walker*/, int64_t mode, JavaFrames* anchor, int32_t count,
                              int32_t start, Handle batch) {
  return fillBatch(self, *anchor, mode, count, start, batch);
}

Result<void> initStackTraceElement(Thread& self, Handle element, Handle frameInfo) {
  Method* method = methodOfMember(getField(self, frameInfo, "memberName").asHandle());
  return fillStackTraceElement(self, element, *method, getField(self, frameInfo, "bci").asInt());
}

}  // namespace

MOKA_EXPORT(JVM_CallStackWalk, callStackWalk);
MOKA_EXPORT(JVM_InitStackTraceElement, initStackTraceElement);
MOKA_EXPORT(JVM_MoreStackWalk, moreStackWalk);

}  // namespace moka::library
