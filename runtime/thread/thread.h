// A thread that the VM knows: a Java thread, an attached native thread, or a compiler thread.
//
// Invariant: a thread touches objects only while it is Running, and a safepoint begins only when no other thread is.
#pragma once

#include <atomic>
#include <string>
#include <unordered_map>
#include <vector>

#include "runtime/base/result.h"
#include "runtime/object/collector.h"
#include "runtime/object/handle.h"
#include "runtime/thread/lock_stack.h"

namespace moka {

struct FrameLink;

enum class ThreadState : uint32_t {
  Running,  // In Java code or in the VM.
  Safe,     // In native code, or blocked.
};

// The values of Thread.threadStatus.
enum class ThreadStatus : int32_t {
  New = 0,
  Runnable = 0x5,
  Sleeping = 0xE1,
  Waiting = 0x191,
  TimedWaiting = 0x1A1,
  Parked = 0x291,
  TimedParked = 0x2A1,
  Blocked = 0x401,
  Terminated = 0x2,
};

// Where compiled frames keep the objects that die with them: see runtime/code/object_stack.h.
struct ObjectStack {
  uintptr_t top = 0;  // May pass the end, and the frames beyond it then use the heap.
  uintptr_t end = 0;
};

// A lock that an interpreted or native frame holds, and must release when it is unwound.
struct FrameLock {
  const void* frame;
  Object* object;
};

class Thread {
 public:
  static constexpr uintptr_t kPollArmed = ~uintptr_t{0};
  static constexpr size_t kStackReserve =
      size_t{96} * 1024;  // Below the limit: for the VM, native code, rebuilt frames.

  // Generated code reaches these through r15.
  const void* jniFunctions = nullptr;   // First, so that a JNIEnv* is a Thread*.
  std::atomic<uintptr_t> stackLimit{};  // realStackLimit, or kPollArmed while the thread is asked to poll.
  Tlab tlab;
  Object* pendingException = nullptr;
  Object* javaThread = nullptr;    // Null for a compiler thread.
  FrameLink* lastFrame = nullptr;  // Outside Java code: the link to the youngest Java frame, if there is one.
  LockStack lockStack;
  ObjectStack objectStack;
  int32_t pollsUntilStressDeopt = 0;
  uintptr_t scratch = 0;  // Written to keep an object alive up to there, and never read.

  std::atomic<ThreadState> state{ThreadState::Running};
  uintptr_t realStackLimit = 0;
  uintptr_t stackStart = 0;  // The lowest usable address.
  uintptr_t stackEnd = 0;
  HandleArea handles;
  std::vector<Object**> jniLocalFrames;
  std::vector<FrameLock> frameLocks;  // Oldest first.
  // The real return address of each compiled frame that will deoptimise when control comes back to it.
  std::unordered_map<const FrameLink*, const uint8_t*> divertedReturns;
  std::vector<Slot> transferBuffer;  // Frame contents on their way between tiers. No safepoint falls meanwhile.
  uint32_t hashCount = 0;            // Its place in the sequence of identity hashes.
  int criticalRegions = 0;           // Open JNI critical regions.
  bool isDaemon = false;
  bool isQuiet = false;  // See QuietScope.
  int raiseDepth = 0;
  std::string internalName;  // Of a thread without a javaThread.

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

  // Releases the others now, and keeps this one for the enclosing scope.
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
