// java.lang.StackWalker. The position of a walk is a Walk in the C++ frame of walkStack(). Java code holds its address,
// as the "anchor", and passes it back to fetch more frames.
#include <algorithm>
#include <optional>

#include "runtime/code/stack_chunk.h"
#include "runtime/library/bindings.h"
#include "runtime/library/live_frames.h"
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

struct Walk {
  // Walks the thread's own frames, up to the innermost continuation of `scope` if there is one.
  Walk(Thread& self, Handle scope) : frames(Frame::top(self), endOf(self, scope)) {
    while (!frames.atEnd() && isPartOfWalker(frames.method()->holder)) frames.next();
  }

  static const FrameLink* endOf(Thread& self, Handle scope) {
    for (RunningContinuation* entry = self.stack.continuation; entry != nullptr; entry = entry->outer) {
      if (heap::load(entry->continuation.get(), offsets.Continuation_scope) == scope.get()) return entry->anchor;
    }
    return nullptr;
  }

  // Goes on with the frames of a continuation that has yielded. The JDK keeps it from running meanwhile.
  void switchTo(Handle continuation) {
    Object* tail = heap::load(continuation.get(), offsets.Continuation_tail);
    chunk = roots.emplace().keep(tail);
    frozen.read(tail);
    frames = JavaFrames(frozen.top());
  }

  // Brings the references in the copy of frozen frames up to date. The frames stay where they are.
  void refreshReferences() {
    if (chunk) frozen.read(chunk.get());
  }

  JavaFrames frames;
  std::optional<RootScope> roots;
  Handle chunk;  // Null while the thread's own frames are walked.
  FrozenFrames frozen;
};

// The part of the JDK's array that is to be filled.
struct Batch {
  Handle array;
  int32_t start;
  int32_t end;
};

// From JDK 25 on, a frame's method is a ResolvedMethodName. Before that it is a MemberName.
bool framesHaveResolvedMethods() { return classes.ResolvedMethodName != nullptr; }

Result<void> describeFrame(Thread& self, const JavaFrames& frames, bool isClassOnly, Handle array, int32_t index) {
  Method& method = *frames.method();
  HandleScope scope(self);
  Handle info = getElement(self, array, index);
  if (framesHaveResolvedMethods()) {
    constexpr int32_t kWalkersOwnFlags = ~0xFFFFFF;
    Handle described = method.holder->mirror();
    if (!isClassOnly) {
      described = MOKA_TRY(newInstance(self, classes.ResolvedMethodName));
      described->at<Method*>(offsets.ResolvedMethodName_vmtarget) = &method;
      heap::store(described.get(), offsets.ResolvedMethodName_vmholder, method.holder->mirror().get());
    }
    setField(info, "classOrMemberName", described);
    setField(info, "flags", (getField(self, info, "flags").asInt() & kWalkersOwnFlags) | frameFlagsOf(method));
  } else if (isClassOnly) {
    setElement(array, index, method.holder->mirror());
  } else {
    setMemberMethod(getField(self, info, "memberName").asHandle(), method, method.holder, true);
  }
  if (!isClassOnly) setField(info, "bci", int32_t{frames.bci()});
  return {};
}

Method& methodOfFrame(Thread& self, Handle info) {
  if (!framesHaveResolvedMethods()) return *methodOfMember(getField(self, info, "memberName").asHandle());
  return *getField(self, info, "classOrMemberName").asHandle()->at<Method*>(offsets.ResolvedMethodName_vmtarget);
}

// Describes the next frames in the batch. Returns the index after the last one.
Result<int32_t> fillBatch(Thread& self, Walk& walk, int64_t mode, Batch batch) {
  if (!batch.array) return raise(self, Error::NullPointer, "frames_array is NULL");
  if (batch.start < 0 || batch.end > batch.array->length())
    return raise(self, Error::IllegalArgument, "not enough space in buffers");
  bool showsHidden = (mode & kShowHidden) != 0 && (mode & kGetCallerClass) == 0;
  int32_t index = batch.start;
  for (JavaFrames& frames = walk.frames; !frames.atEnd() && index < batch.end; frames.next()) {
    Method& method = *frames.method();
    if (showsHidden ? switchesContinuation(method) : isHiddenFrame(method)) continue;
    if ((mode & kGetCallerClass) != 0 && index == batch.start && method.has(Trait::CallerSensitive)) {
      return raise(self, Error::UnsupportedOperation,
                   "StackWalker::getCallerClass called from @CallerSensitive '{}' method", method.externalName());
    }
    if ((mode & kLiveFrames) != 0) {
      HandleScope scope(self);
      walk.refreshReferences();
      MOKA_TRY(describeLiveFrame(self, frames, static_cast<bool>(walk.chunk), getElement(self, batch.array, index)));
    }
    MOKA_TRY(describeFrame(self, frames, (mode & kClassesOnly) != 0, batch.array, index++));
  }
  return index;
}

// Fills the first batch, and calls the walker to consume the frames. That call says either how many were asked for or,
// with `reportsFilled`, how many there are.
Result<Handle> walkStack(Thread& self, Handle walker, int64_t mode, int32_t skip, Handle scope, Handle continuation,
                         Batch batch, bool reportsFilled) {
  Walk walk(self, scope);
  if (continuation) walk.switchTo(continuation);
  for (int32_t i = 0; i < skip && !walk.frames.atEnd(); i++) walk.frames.next();
  int32_t end = MOKA_TRY(fillBatch(self, walk, mode, batch));

  Method* consume = requiredMethod(walker->klass(), "doStackWalk", "(JIIII)Ljava/lang/Object;");
  int32_t count = (reportsFilled ? end : batch.end) - batch.start;
  return MOKA_TRY(callMethod(self, consume, {walker, reinterpret_cast<int64_t>(&walk), skip, count, batch.start, end}))
      .asHandle();
}

// The native methods as each release declares them. Up to 21 a batch is given by its size, and a fetch returns the
// index after it. From 25 on it is given by its end, and a fetch returns the number of frames.

Result<Handle> callStackWalk17(Thread& self, Handle walker, int64_t mode, int32_t skip, int32_t count, int32_t start,
                               Handle array) {
  return walkStack(self, walker, mode, skip, Handle(), Handle(), {array, start, start + count}, false);
}

Result<Handle> callStackWalk21(Thread& self, Handle walker, int64_t mode, int32_t skip, Handle scope,
                               Handle continuation, int32_t count, int32_t start, Handle array) {
  return walkStack(self, walker, mode, skip, scope, continuation, {array, start, start + count}, false);
}

Result<Handle> callStackWalk25(Thread& self, Handle walker, int32_t mode, int32_t skip, Handle scope,
                               Handle continuation, int32_t end, int32_t start, Handle array) {
  return walkStack(self, walker, mode, skip, scope, continuation, {array, start, end}, true);
}

Result<int32_t> fetchFrames17(Thread& self, Handle /*walker*/, int64_t mode, int64_t anchor, int32_t count,
                              int32_t start, Handle array) {
  return fillBatch(self, *reinterpret_cast<Walk*>(anchor), mode, {array, start, start + count});
}

Result<int32_t> fetchFrames25(Thread& self, Handle /*walker*/, int32_t mode, int64_t anchor, int32_t /*lastCount*/,
                              int32_t end, int32_t start, Handle array) {
  return MOKA_TRY(fillBatch(self, *reinterpret_cast<Walk*>(anchor), mode, {array, start, end})) - start;
}

void setContinuation(Thread& /*self*/, Unused /*walker*/, Walk* walk, Unused /*array*/, Handle continuation) {
  walk->switchTo(continuation);
}

Result<void> initStackTraceElement(Thread& self, Handle element, Handle info) {
  return fillStackTraceElement(self, element, methodOfFrame(self, info), getField(self, info, "bci").asInt());
}

// Gives a StackFrameInfo its method's name and descriptor, unless it has them.
Result<void> expandFrame(Thread& self, Handle info) {
  Method& method = methodOfFrame(self, info);
  for (auto [field, text] : {std::pair("name", method.name), std::pair("type", method.descriptor)}) {
    if (!getField(self, info, field).asHandle()) setField(info, field, MOKA_TRY(internString(self, text)));
  }
  return {};
}

}  // namespace

void bindStackWalker() {
#define CONTINUATION "Ljdk/internal/vm/ContinuationScope;Ljdk/internal/vm/Continuation;"
  bindNative<callStackWalk17>(kWalkerBase, "callStackWalk", "(JIII[Ljava/lang/Object;)Ljava/lang/Object;");
  bindNative<callStackWalk21>(kWalkerBase, "callStackWalk",
                              "(JI" CONTINUATION "II[Ljava/lang/Object;)Ljava/lang/Object;");
  bindNative<callStackWalk25>(kWalkerBase, "callStackWalk",
                              "(II" CONTINUATION "II[Ljava/lang/Object;)Ljava/lang/Object;");
#undef CONTINUATION
  bindNative<fetchFrames17>(kWalkerBase, "fetchStackFrames", "(JJII[Ljava/lang/Object;)I");
  bindNative<fetchFrames25>(kWalkerBase, "fetchStackFrames", "(IJIII[Ljava/lang/Object;)I");
}

MOKA_EXPORT_BOUND(JVM_CallStackWalk)
MOKA_EXPORT_BOUND(JVM_MoreStackWalk)
MOKA_EXPORT(JVM_ExpandStackFrameInfo, expandFrame);
MOKA_EXPORT(JVM_InitStackTraceElement, initStackTraceElement);
MOKA_EXPORT(JVM_SetStackWalkContinuation, setContinuation);

}  // namespace moka::library
