#include "runtime/exec/thread_life.h"

#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <memory>

#include "runtime/base/flags.h"
#include "runtime/base/host.h"
#include "runtime/base/x86/float_mode.h"
#include "runtime/exec/faults.h"
#include "runtime/heap/strings.h"
#include "runtime/link/errors.h"
#include "runtime/link/java_calls.h"
#include "runtime/link/out_of_memory.h"
#include "runtime/object/events.h"
#include "runtime/object/heap.h"
#include "runtime/object/well_known.h"
#include "runtime/thread/async.h"
#include "runtime/thread/locking.h"
#include "runtime/thread/reference_turn.h"
#include "runtime/thread/safepoint.h"
#include "runtime/thread/thread_list.h"
#include "runtime/thread/threads.h"

namespace moka::threads {
namespace {

constexpr std::string_view kHiddenThreadName = "Service Thread";

constexpr size_t kSignalStackBytes = size_t{64} << 10;
constexpr size_t kMinStackBytes = size_t{64} << 10;
constexpr size_t kLeastStackBelow = OsThread::kStackReserve + kMinStackBytes / 2;
constexpr size_t kGuardBytes = size_t{16} << 10;
constexpr size_t kMaxOsNameLength = 15;

// These three are changed only under the thread list's mutex.
std::vector<Thread*> spareThreads;
uint32_t hashSeed = 0;
std::atomic<int32_t> nonDaemons;

Thread* spareOrNewThread() {
  if (!spareThreads.empty()) {
    Thread* thread = spareThreads.back();
    spareThreads.pop_back();
    return thread;
  }
  void* memory = mmap(nullptr, kSignalStackBytes, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
  if (memory == MAP_FAILED) return nullptr;
  auto* thread = new Thread;
  thread->os.faultMemory.signalStack = static_cast<char*>(memory);
  return thread;
}

// Adds a new Thread to the list, in the Safe state. The caller holds the list's mutex. Returns null if there is no
// memory for it.
Thread* addThread(bool isDaemon) {
  Thread* unused = spareOrNewThread();
  if (unused == nullptr) return nullptr;
  Thread& thread = *unused;
  thread.parkPermit.tryTake();
  thread.jni = {.functions = jniFunctionTable, .thread = &thread, .localFrame = {}, .coveredFrames = {}};
  thread.state.store(ThreadState::Safe);
  thread.hashCount = ++hashSeed * 0x9e3779b9 >> mark::kHashShift;  // The golden ratio keeps threads far apart.
  thread.pollsUntilStressDeopt = static_cast<int32_t>(std::min<int64_t>(flags::StressDeopt, INT32_MAX));
  thread.isDaemon = isDaemon;
  if (!isDaemon) nonDaemons++;
  ThreadList::instance().add(thread);
  return &thread;
}

// Removes a Thread from the list, and keeps it for reuse. The caller holds the list's mutex.
void removeThread(Thread& thread) {
  collector->retireTlab(thread);
  ThreadList::instance().bytesOfEndedThreads += thread.tlab.allocatedBytes();
  ThreadList::instance().remove(thread);
  if (!thread.isDaemon && --nonDaemons <= 1) futexWake(nonDaemons, INT32_MAX);
  thread.resetForReuse();
  spareThreads.push_back(&thread);
}

void* currentSignalStack() {
  stack_t stack{};
  sigaltstack(nullptr, &stack);
  return (stack.ss_flags & SS_DISABLE) != 0 ? nullptr : stack.ss_sp;
}

// Returns the calling thread's stack, or an empty span if glibc cannot tell. That happens if it runs out of memory or,
// for the process's first thread, of file descriptors.
std::span<char> currentStack() {
  pthread_attr_t attributes;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) return {};
  void* bottom = nullptr;
  size_t size = 0;
  pthread_attr_getstack(&attributes, &bottom, &size);
  pthread_attr_destroy(&attributes);
  return {static_cast<char*>(bottom), size};
}

// Ties a listed thread to the calling OS thread, and makes it Running.
void bindToOsThread(Thread& self, std::span<char> stack) {
  // Install a signal stack, so that a stack overflow in native code can still be reported. An attached thread that
  // already has one keeps it.
  stack_t signalStack{self.os.faultMemory.signalStack, 0, kSignalStackBytes};
  if (currentSignalStack() == nullptr) sigaltstack(&signalStack, nullptr);
  // Unblock the fault signals. The thread may have inherited any mask, and the kernel kills a process that faults while
  // the signal is blocked.
  sigset_t faults;
  sigemptyset(&faults);
  for (int fault : kFaultSignals) sigaddset(&faults, fault);
  pthread_sigmask(SIG_UNBLOCK, &faults, nullptr);

  Thread::current_ = &self;
  ThreadListLock lock(self);
  self.os.id = gettid();
  self.os.stackStart = reinterpret_cast<uintptr_t>(stack.data());
  self.os.stackEnd = self.os.stackStart + stack.size();
  self.os.realStackLimit = self.os.stackStart + OsThread::kStackReserve;
  // Start with the poll armed, since the thread may already have been asked to stop or suspend.
  self.stackLimit.store(Thread::kPollArmed);
}

void countThread(bool isStarting) {
  ThreadList& list = ThreadList::instance();
  int64_t live = list.live += isStarting ? 1 : -1;
  if (isStarting) list.started++;
  for (int64_t peak = list.peak; live > peak && !list.peak.compare_exchange_weak(peak, live);) {
  }
}

// Sets the status of the thread's java.lang.Thread, and links the two if that is Runnable, or else unlinks them.
void setIdentity(Thread& thread, ThreadStatus status) {
  bool isStarting = status == ThreadStatus::Runnable;
  if (thread.internalName.empty()) countThread(isStarting);
  java_thread::setStatus(thread.javaThread, status);
  thread.javaThread->at<std::atomic<Thread*>>(offsets.Thread_eetop).store(isStarting ? &thread : nullptr);
}

void endJavaThread(Thread& self) {
  HandleScope scope(self);
  Handle javaThread = self.threadObject();
  self.requests.stopException = nullptr;
  if (self.hasException()) {
    Handle exception = self.takeException();
    Method* dispatch = requiredMethod(classes.Thread, "dispatchUncaughtException", "(Ljava/lang/Throwable;)V");
    if (!callMethod(self, dispatch, {javaThread, exception})) {
      host::print(stderr, fmt::format("\nException: {} thrown from the UncaughtExceptionHandler in thread \"{}\"\n",
                                      self.takeException()->klass()->externalName(),
                                      toUtf8(heap::load(javaThread.get(), offsets.Thread_name))));
    }
  }
  if (!callMethod(self, requiredMethod(classes.Thread, "exit", "()V"), {javaThread})) self.takeException();
  events::threadEnding.announce(self);
  locking::exitAll(self);
  reference_turn::end(self);

  locking::Lock lock(self, javaThread);
  setIdentity(self, ThreadStatus::Terminated);
  static_cast<void>(locking::notify(self, javaThread, true));
}

struct Launch {
  Thread* thread;
  std::string name;
  std::function<void(Thread&)> javaBody;
  void (*internalBody)(Thread&, void*) = nullptr;
  void* argument = nullptr;
};

void* runThread(void* pointer) {
  std::unique_ptr<Launch> launch(static_cast<Launch*>(pointer));
  Thread& self = *launch->thread;
  pthread_setname_np(pthread_self(), launch->name.substr(0, kMaxOsNameLength).c_str());
  resetFloatMode();
  std::span<char> stack = currentStack();
  // currentStack() allocates, which can fail in a new thread even though it succeeded in its parent. In that case,
  // assume the least stack that spawn() can have given it.
  if (stack.empty()) stack = {static_cast<char*>(__builtin_frame_address(0)) - kLeastStackBelow, kLeastStackBelow};
  bindToOsThread(self, stack);
  if (launch->javaBody != nullptr) {
    events::threadStarted.announce(self);
    launch->javaBody(self);
  } else {
    launch->internalBody(self, launch->argument);
  }
  detach(self);
  return nullptr;
}

bool spawn(Launch launch, size_t stackSize) {
  auto owned = std::make_unique<Launch>(std::move(launch));
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  pthread_attr_setguardsize(&attributes, kGuardBytes);
  pthread_t id;
  bool started =
      pthread_attr_setstacksize(&attributes, std::max(stackSize, kMinStackBytes) + OsThread::kStackReserve) == 0 &&
      pthread_create(&id, &attributes, runThread, owned.get()) == 0;
  pthread_attr_destroy(&attributes);
  if (started) static_cast<void>(owned.release());
  return started;
}

void callRun(Thread& self) {
  if (!async::wasStoppedBeforeStart(self.javaThread))
    static_cast<void>(callVirtual(self, "run", "()V", {self.threadObject()}));
}

}  // namespace

Thread* attach(bool isDaemon) {
  std::span<char> stack = currentStack();
  if (stack.empty()) return nullptr;
  Thread* self = nullptr;
  {
    std::lock_guard lock(ThreadList::instance().mutex);
    self = addThread(isDaemon);
  }
  if (self != nullptr) bindToOsThread(*self, stack);
  return self;
}

void adopt(Thread& self, Handle javaThread) {
  self.currentThread = self.javaThread = javaThread.get();
  setIdentity(self, ThreadStatus::Runnable);
}

void detach(Thread& self) {
  if (self.javaThread != nullptr) endJavaThread(self);
  stack_t noSignalStack{nullptr, SS_DISABLE, 0};
  if (currentSignalStack() == self.os.faultMemory.signalStack) sigaltstack(&noSignalStack, nullptr);
  ThreadListLock lock(self);
  events::threadEnded.announce(self);
  Thread::current_ = nullptr;
  removeThread(self);
}

bool isHiddenFromTools(const Thread& thread) { return thread.internalName == kHiddenThreadName; }

Result<void> start(Thread& self, Handle javaThread, const std::function<void(Thread&)>& body, Visibility visibility) {
  Thread* thread = nullptr;
  {
    ThreadListLock lock(self);
    thread = addThread(java_thread::isDaemon(javaThread.get()));
    if (thread != nullptr && visibility == Visibility::ToolsOnly) thread->internalName = "Agent thread";
    if (thread != nullptr && visibility == Visibility::Nobody) thread->internalName = kHiddenThreadName;
    if (thread != nullptr) adopt(*thread, javaThread);
  }
  if (thread != nullptr) {
    int64_t wanted = java_thread::stackSize(javaThread.get());
    std::string name = toUtf8(heap::load(javaThread.get(), offsets.Thread_name));
    bool goesFirst = reference_turn::offerFirst(*thread, name);
    if (spawn({thread, name, body != nullptr ? body : callRun}, wanted > 0 ? wanted : flags::ThreadStackSize << 10)) {
      if (goesFirst) reference_turn::give(self);
      return {};
    }
    reference_turn::end(*thread);
    ThreadListLock lock(self);
    setIdentity(*thread, ThreadStatus::New);
    removeThread(*thread);
  }
  constexpr std::string_view kMessage =
      "unable to create native thread: possibly out of memory or process/resource limits reached";
  events::resourceExhausted.announce(self, Resource::Threads, kMessage);
  return raiseMessage(self, Error::OutOfMemory, kMessage);
}

bool startInternal(std::string name, size_t stackSize, void (*body)(Thread&, void*), void* argument) {
  auto start = [&] {
    Thread* thread = addThread(true);
    if (thread == nullptr) return false;
    thread->internalName = name;
    if (spawn({thread, name, nullptr, body, argument}, stackSize)) return true;
    removeThread(*thread);
    return false;
  };
  if (Thread* self = Thread::current()) {
    RunningScope running(*self);
    ThreadListLock lock(*self);
    return start();
  }
  std::lock_guard lock(ThreadList::instance().mutex);
  return start();
}

void awaitOtherNonDaemons(Thread& self) {
  SafeScope safe(self);
  for (int32_t count = nonDaemons; count > (self.isDaemon ? 0 : 1); count = nonDaemons) futexWait(nonDaemons, count);
}

}  // namespace moka::threads
