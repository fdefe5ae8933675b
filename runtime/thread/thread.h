// A thread that the VM knows: a Java thread, an attached native thread, or a compiler thread.
// Its parts have headers of their own: the Java stack, the JNI environment, the OS thread, and what it is blocked on.
//
// Invariant: a Thread is reused but never freed. So waking a thread that is just ending needs no lock, and at worst
// wakes another for no reason.
//
// Invariant: a thread touches objects only while it is Running, and a safepoint begins only when no other thread is.
#pragma once

#include <atomic>
#include <string>
#include <vector>

#include "runtime/base/result.h"
#include "runtime/object/collector.h"
#include "runtime/object/collector_hooks.h"
#include "runtime/object/handle.h"
#include "runtime/thread/blocking.h"
#include "runtime/thread/debug_state.h"
#include "runtime/thread/futex.h"
#include "runtime/thread/java_stack.h"
#include "runtime/thread/jni_environment.h"
#include "runtime/thread/os_thread.h"

namespace moka {

enum class ThreadState : uint32_t {
  Running,  // In Java code or in the VM.
  Safe,     // In native code, or blocked.
};

// The asynchronous requests that wait for this thread: see async.h. Other threads change them only while this one is
// stopped.
struct AsyncRequests {
  Object* stopException = nullptr;
  std::atomic<bool> isSuspended = false;
  std::atomic<bool> hasFailedAccess = false;

  bool hasException() const { return stopException != nullptr || hasFailedAccess; }
};

// What the ThreadList keeps about each thread.
struct ThreadListing {
  size_t index = 0;
  uint64_t serial = 0;  // Rises with each thread that is added.
  int64_t javaId = 0;   // Zero until the list has looked at its java.lang.Thread.
};

class Thread {
 public:
  static constexpr uintptr_t kPollArmed = ~uintptr_t{0};

  // Generated code reaches these through the thread register. They come first, so that their offsets are short.
  // Compiled code stores a reference here to keep its object alive up to that point. It is never read.
  uintptr_t scratch = 0;
  std::atomic<uintptr_t> stackLimit{};  // os.realStackLimit, or kPollArmed while the thread is asked to poll.
  Tlab tlab;
  Object* pendingException = nullptr;
  Object* javaThread = nullptr;     // Its java.lang.Thread. Null for a compiler thread.
  Object* currentThread = nullptr;  // The virtual thread that it carries, or else its javaThread.
  int32_t countsUntilSample = 0;    // Level 3 code counts its calls and turns down here: see jit/policy/hot_code.cpp.
  JavaStack stack;
  Object* scopedValueCache = nullptr;  // Belongs to java.lang.ScopedValue.
  int32_t pollsUntilStressDeopt = 0;

  std::atomic<ThreadState> state{ThreadState::Running};
  CollectorState gc;
  HandleArea handles;
  JniEnvironment jni;
  OsThread os;
  Blocking blocking;
  AsyncRequests requests;
  DebugState debug;
  ThreadListing listing;
  // Holds a frame's contents while it changes tier. The collector does not see it, so no safepoint may come meanwhile.
  std::vector<Slot> transferBuffer;
  uint32_t hashCount = 0;  // Its place in the sequence of identity hashes.
  bool isDaemon = false;
  bool isQuiet = false;      // See QuietScope.
  int raiseDepth = 0;        // Above zero while it makes an OutOfMemoryError.
  std::string internalName;  // Of a thread that has no javaThread, or that the program cannot see.

  // Any thread may grant these at any time, even after this one has ended.
  Permit parkPermit;
  Permit wakeUp;  // Ends a sleep or a wait. The woken thread then checks why it was woken.

  // Resets the Thread of a thread that has ended, except for the permits and os.faultMemory.
  void resetForReuse();

  static Thread* current() { return current_; }

  Handle handle(Object* object) { return handles.push(object); }
  Handle threadObject() { return Handle(&javaThread); }
  bool hasException() const { return pendingException != nullptr; }
  Handle takeException() { return handle(std::exchange(pendingException, nullptr)); }
  bool pollIsArmed() const { return stackLimit.load() == kPollArmed; }

  static inline thread_local Thread* current_ = nullptr;
};

// Releases the handles made during its life.
class HandleScope {
 public:
  explicit HandleScope(Thread& self) : area_(self.handles), top_(area_.top) {}
  ~HandleScope() { area_.top = top_; }
  HandleScope(const HandleScope&) = delete;
  HandleScope& operator=(const HandleScope&) = delete;

  // Releases the scope's handles now, and returns a copy of `handle` that belongs to the enclosing scope.
  Handle escape(Handle handle) {
    Object* object = handle.get();
    area_.top = top_;
    Handle kept = area_.push(object);
    top_ = area_.top;
    return kept;
  }

 private:
  HandleArea& area_;
  Object** top_;
};

// Lets a compiler use the linker without any effect that a program could see. Inside, whatever would load or
// initialise a class, run Java code or throw fails instead, with no exception pending and no failure remembered.
class QuietScope {
 public:
  explicit QuietScope(Thread& self) : self_(self), wasQuiet_(std::exchange(self.isQuiet, true)) {}
  ~QuietScope() { self_.isQuiet = wasQuiet_; }
  QuietScope(const QuietScope&) = delete;
  QuietScope& operator=(const QuietScope&) = delete;

 private:
  Thread& self_;
  bool wasQuiet_;
};

}  // namespace moka
