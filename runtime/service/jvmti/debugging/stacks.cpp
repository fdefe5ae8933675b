// What agents can ask about stacks. Unlike a Throwable's trace, these list every frame: those of lambda forms and
// hidden classes too.
#include <algorithm>
#include "runtime/object/java_thread.h"
#include "runtime/service/jvmti/debugging/still_threads.h"
#include "runtime/service/jvmti/function_table.h"

namespace moka::jvmti {
namespace {

jvmtiFrameInfo infoOf(const JavaFrames& frame) {
  return {idOf(*frame.method()), frame.method()->isNative() ? -1 : frame.bci()};
}

jint countFrames(JavaFrames frames) {
  jint count = 0;
  for (; !frames.atEnd(); frames.next()) count++;
  return count;
}

Outcome<> getFrameCount(Call call, Handle javaThread, jint& count) {
  return readThread(call.self, javaThread, [&](const Subject& subject) -> Outcome<> {
    count = countFrames(subject.frames);
    return {};
  });
}

Outcome<> getFrameLocation(Call call, Handle javaThread, jint depth, jmethodID& method, jlocation& location) {
  return readThread(call.self, javaThread, [&](const Subject& subject) -> Outcome<> {
    JavaFrames frames = subject.frames;
    MOKA_TRY(skipFrames(frames, depth));
    jvmtiFrameInfo info = infoOf(frames);
    method = info.method;
    location = info.location;
    return {};
  });
}

// A negative `start` counts from the oldest frame.
Outcome<> getStackTrace(Call call, Handle javaThread, jint start, jint maxCount, jvmtiFrameInfo& first, jint& count) {
  if (maxCount < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  return readThread(call.self, javaThread, [&](const Subject& subject) -> Outcome<> {
    JavaFrames frames = subject.frames;
    if (start != 0 && !skipFrames(frames, start > 0 ? start : countFrames(subject.frames) + start))
      return JVMTI_ERROR_ILLEGAL_ARGUMENT;
    jvmtiFrameInfo* buffer = &first;
    for (count = 0; count < maxCount && !frames.atEnd(); frames.next()) buffer[count++] = infoOf(frames);
    return {};
  });
}

// Fills in the state and the frames of each entry that is virtual or has a Thread, all at one moment. The result is one
// block, with the frames after the entries.
Outcome<jvmtiStackInfo*> traceAll(Thread& self, const ThreadListLock& lock, const std::vector<Thread*>& subjects,
                                  std::vector<jvmtiStackInfo> stacks, jint maxCount) {
  std::vector<jvmtiFrameInfo> allFrames;
  {
    auto isVirtual = [](const jvmtiStackInfo& stack) { return isVirtualThread(jni::handleOf(stack.thread)); };
    std::optional<StopTheWorld> world;
    std::optional<StopThreads> stopped;
    if (std::ranges::any_of(stacks, isVirtual)) {
      world.emplace(self);
    } else {
      stopped.emplace(self, lock, subjects);
    }
    for (size_t i = 0; i < subjects.size(); i++) {
      auto trace = [&, &stack = stacks[i]](const Subject& subject) -> Outcome<> {
        stack.state = stateOf(self, subject);
        for (JavaFrames frames = subject.frames; stack.frame_count < maxCount && !frames.atEnd(); frames.next()) {
          allFrames.push_back(infoOf(frames));
          stack.frame_count++;
        }
        return {};
      };
      Handle javaThread = jni::handleOf(stacks[i].thread);
      if (subjects[i] != nullptr) {
        MOKA_TRY(trace(platformSubject(*subjects[i])));
      } else if (isVirtual(stacks[i]) && !readStillVirtual(javaThread, trace)) {
        stacks[i].state = static_cast<jint>(debugging::statusOfVirtual(javaThread.get()));
      }
    }
  }
  AgentMemory memory;
  auto* block =
      static_cast<jvmtiStackInfo*>(memory.allocate(std::span(stacks).size_bytes() + std::span(allFrames).size_bytes()));
  MOKA_TRY(memory.handOver());
  auto* nextFrame = reinterpret_cast<jvmtiFrameInfo*>(block + stacks.size());
  std::ranges::copy(allFrames, nextFrame);
  for (jvmtiStackInfo& stack : stacks) stack.frame_buffer = std::exchange(nextFrame, nextFrame + stack.frame_count);
  std::ranges::copy(stacks, block);
  return block;
}

Outcome<> getAllStackTraces(Call call, jint maxCount, jvmtiStackInfo*& result, jint& count) {
  if (maxCount < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  ThreadListLock lock(call.self);
  std::vector<Thread*> subjects = threadsForAgents(lock);
  std::vector<jvmtiStackInfo> stacks;
  stacks.reserve(subjects.size());
  for (Thread* thread : subjects) stacks.push_back({localReference(call.self, thread->javaThread), 0, nullptr, 0});
  count = static_cast<jint>(subjects.size());
  result = MOKA_TRY(traceAll(call.self, lock, subjects, std::move(stacks), maxCount));
  return {};
}

Outcome<> getListedStackTraces(Call call, jint count, const jthread& first, jint maxCount, jvmtiStackInfo*& result) {
  if (count < 0 || maxCount < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  HandleScope scope(call.self);
  ThreadListLock lock(call.self);
  std::vector<Thread*> subjects;
  std::vector<jvmtiStackInfo> stacks;
  for (jthread reference : std::span(&first, count)) {
    Handle javaThread = jni::handleOf(reference);
    if (!isThread(javaThread)) return JVMTI_ERROR_INVALID_THREAD;
    subjects.push_back(threads::of(javaThread.get()));
    stacks.push_back({reference, static_cast<jint>(java_thread::status(javaThread.get())), nullptr, 0});
  }
  result = MOKA_TRY(traceAll(call.self, lock, subjects, std::move(stacks), maxCount));
  return {};
}

const Subscription kFunctions(tableIsBeingFilled, [](FunctionTable& table) {
  fill<getFrameCount>(table.GetFrameCount);
  fill<getFrameLocation>(table.GetFrameLocation);
  fill<getStackTrace>(table.GetStackTrace);
  fill<getAllStackTraces>(table.GetAllStackTraces);
  fill<getListedStackTraces>(table.GetThreadListStackTraces);
});

}  // namespace
}  // namespace moka::jvmti
