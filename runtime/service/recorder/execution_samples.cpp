// Samples what the Java threads are executing. A thread that runs is sent a signal, and walks its own stack in the
// handler, so that samples are not drawn towards safepoints. The recorder does not wait for that, but collects the
// stack later, and in any case before a collection could unload its methods.
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "runtime/base/log.h"
#include "runtime/link/native_binding.h"
#include "runtime/object/java_thread.h"
#include "runtime/object/well_known.h"
#include "runtime/service/recorder/sources.h"
#include "runtime/thread/safepoint.h"

namespace moka::recorder {
namespace {

constexpr int kSignal = SIGSTKFLT;  // The kernel never sends it, and unlike SIGPROF it is free of other profilers.
constexpr int kThreadsPerRound = 8;
constexpr int64_t kPatienceNanos = 1'000'000'000;  // For a thread that has ended, or blocks the signal.
constexpr std::string_view kRunnable = "STATE_RUNNABLE";

// Only the recorder's thread moves a request out of Free, and only the thread that was asked into Walking and Done.
struct Request {
  enum class State : uint8_t { Free, Asked, Walking, Done, Collecting };

  bool advance(State from, State to) { return state.compare_exchange_strong(from, to); }

  std::atomic<State> state = State::Free;
  std::atomic<Thread*> thread = nullptr;
  uint64_t serial = 0;  // Tells whether the Thread has been reused since.
  int64_t askedNanos = 0;
  int64_t answeredNanos = 0;
  StackSample stack;
};
using State = Request::State;

std::span<Request> requests;

void onSignal(int /*signal*/, siginfo_t* /*info*/, void* context) {
  Thread* self = Thread::current();
  for (Request& request : requests) {
    if (request.state != State::Asked || request.thread != self || !request.advance(State::Asked, State::Walking))
      continue;
    request.answeredNanos = log::uptimeNanos();
    request.stack.clear();
    bool isFound = self->state == ThreadState::Running &&
                   walkInterrupted(*self, context, request.stack) == sampling::WalkOutcome::Complete;
    request.state = isFound && !request.stack.frames().empty() ? State::Done : State::Free;
  }
}

// Returns false if the thread has yet to answer an earlier request, or too many threads have.
bool ask(Thread& thread) {
  auto isFree = [](const Request& request) { return request.state == State::Free; };
  auto isWaiting = [&](const Request& request) { return request.state == State::Asked && request.thread == &thread; };
  auto request = std::ranges::find_if(requests, isFree);
  if (request == requests.end() || std::ranges::any_of(requests, isWaiting)) return false;
  request->thread = &thread;
  request->serial = thread.listing.serial;
  request->askedNanos = log::uptimeNanos();
  request->state = State::Asked;
  tgkill(getpid(), thread.os.id, kSignal);
  return true;
}

void withdrawOldRequests() {
  int64_t now = log::uptimeNanos();
  for (Request& request : requests) {
    if (now - request.askedNanos > kPatienceNanos) request.advance(State::Asked, State::Free);
  }
}

bool isRunnable(Thread& thread) { return java_thread::status(thread.javaThread) == ThreadStatus::Runnable; }

// A thread in native code is stopped at once, and needs no signal that could interrupt its system call. Returns false
// if the thread is really waiting in the VM.
bool sampleNative(Thread& self, const ThreadListLock& lock, Thread& thread) {
  StopThreads stopped(self, lock, {&thread});
  StackSample stack = StackSample::of(thread);
  if (stack.frames().empty() || !isRunnable(thread)) return false;
  const Method& method = *stack.frames().front().method;
  if (method.nativeInvoker != jniInvoker || method.name == "waitForReferencePendingList") return false;
  record(Type::NativeMethodSample, log::uptimeNanos(), &thread, stack, kRunnable);
  return true;
}

// Offers the Java threads to `take` in turn, from `cursor` on, until it has taken `most` of them.
template <typename Take>
void takeInTurn(const ThreadListLock& /*lock*/, size_t& cursor, int most, Take take) {
  const std::vector<Thread*>& threads = ThreadList::instance().threads;
  for (size_t seen = 0; seen < threads.size() && most > 0; seen++) {
    Thread& thread = *threads[cursor++ % threads.size()];
    if (thread.javaThread != nullptr && thread.os.id != 0 && take(thread)) most--;
  }
}

}  // namespace

void prepareExecutionSamples() {
  constexpr size_t kRequestCount = 64;  // With more busy threads than processors, many wait before they can answer.
  requests = {new Request[kRequestCount], kRequestCount};
  struct sigaction action {};
  action.sa_sigaction = onSignal;
  action.sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK;
  sigaction(kSignal, &action, nullptr);
}

void collectExecutionSamples() {
  for (Request& request : requests) {
    if (!request.advance(State::Done, State::Collecting)) continue;
    Thread* thread = request.thread;
    if (thread->listing.serial == request.serial) {
      record(Type::ExecutionSample, request.answeredNanos, thread, request.stack, kRunnable);
    }
    request.state = State::Free;
  }
}

void sampleThreads(Thread& self) {
  static size_t javaCursor = 0;
  static size_t nativeCursor = 0;
  ThreadListLock lock(self);
  collectExecutionSamples();
  withdrawOldRequests();
  takeInTurn(lock, nativeCursor, 1, [&](Thread& thread) {
    bool hasJavaFrames = std::atomic_ref(thread.stack.lastFrame).load() != nullptr;
    return thread.state == ThreadState::Safe && hasJavaFrames && isRunnable(thread) && sampleNative(self, lock, thread);
  });
  takeInTurn(lock, javaCursor, kThreadsPerRound,
             [](Thread& thread) { return thread.state == ThreadState::Running && ask(thread); });
}

}  // namespace moka::recorder
