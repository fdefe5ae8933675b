// Unloads classes (JLS 12.7). Only a marking of the whole heap does so, and a young collection treats all classes'
// roots as strong.
//
// A group of classes stays loaded while any of these refers to it: its loader, a mirror, an instance, a Throwable with
// one of its methods in the backtrace, a frame on a stack or in a live stack chunk, or a compilation. C++ that holds a
// Class* or Method* across a safepoint without one of these must call keepLoaded().
#pragma once

#include <functional>
#include <vector>

#include "runtime/code/stack_chunk.h"
#include "runtime/object/class_group.h"

namespace moka {

class CodeReferences;

// Finds the live classes during a marking. The collector reports objects to it, and marks from the roots of each group
// that it reaches. Several threads may use it at once.
class ClassTracer {
 public:
  explicit ClassTracer(const WorldStopped& world);

  // Marks the groups that an object keeps loaded. The collector calls it for each marked object whose class has
  // `leadsToClasses`. Returns true if other instances of that class need not be reported, as they would reach nothing
  // new.
  bool trace(Object* object);

  // The roots of the groups and the code that have been reached since the last call. The collector marks from them
  // until none is left.
  std::vector<Object*> takeNewRoots();
  bool hasNewRoots() const { return hasNewRoots_; }

  // Frees the classes that were not reached, and the compiled code that is obsolete or refers to something dead. Call
  // it after marking, and before any object moves.
  void finish(const WorldStopped& world, const std::function<bool(const Object*)>& isLive);

  // A marking in a stopped world calls this first. Only code that has a frame keeps what it refers to alive.
  void traceRunningCode(const WorldStopped& world);

  // The rest is for a marking during which the program runs.

  // The thread is the caller, or cannot run.
  void traceFramesOf(Thread& thread);
  void traceFramesIn(Object* stackChunk);
  void traceCompilations(const WorldStopped& world);
  void keep(ClassGroup& group);
  void keep(const CodeReferences& references);
  void keepAll();

  // Any code of a live class may run meanwhile, and use its constants. This keeps what such code refers to, but waits
  // with code that needs a class that is not yet reached. With `doomed` it keeps that too, and lists it there, since
  // it must be invalidated before the class can be unloaded. Returns whether it found any code.
  bool traceCallableCode(std::vector<CompiledMethod*>* doomed);
  bool hasReachedGroupsSinceCode() const { return hasReachedGroups_; }

  struct Unreached {
    size_t loaders = 0;
    size_t groups = 0;  // Also counts hidden classes and old versions.
  };
  Unreached countUnreached() const;
  // Takes the place of finish() if all groups were reached, and is much faster.
  void finishWithoutUnloading(const WorldStopped& world);

 private:
  // These need the mutex.
  void reach(ClassGroup* group);
  void reachVersionsOf(ClassGroup* group);
  void reach(const CodeReferences& references);

  Mutex mutex_{LockRank::Collector};
  std::vector<ClassGroup*> unloadable_;  // As they were at the start.
  FrozenFrames frozen_;                  // Kept so that each chunk can reuse its memory.
  std::vector<ClassGroup*> newGroups_;
  std::vector<Object**> newSlots_;
  std::atomic<bool> hasNewRoots_ = false;
  std::atomic<bool> hasReachedGroups_ = false;
};

// The number of classes unloaded so far, not counting array classes.
size_t unloadedClassCount();

}  // namespace moka
