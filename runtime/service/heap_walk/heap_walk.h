// The roots and the objects of a stopped world, as the heap dump and JVMTI's heap walks show them.
#pragma once

#include <functional>
#include <vector>

#include "runtime/code/frame.h"
#include "runtime/object/world_stopped.h"

namespace moka::heap_walk {

enum class RootKind : uint8_t {
  Thread,    // The java.lang.Thread of a live thread.
  Frame,     // In a Java frame.
  JniLocal,  // An argument of a native method, or a handle of a thread.
  JniGlobal,
  Monitor,    // A thread has locked it.
  BootClass,  // The mirror of one of the boot loader's classes.
  ClassData,  // Any other mirror or constant of classes that are never unloaded.
  Other,      // The VM itself holds it.
};

struct Root {
  RootKind kind;
  Object* object;  // Never null. It may be on a thread's object stack.

  // These are for the first three kinds. The depth counts as JavaFrames does, with the hidden frames.
  Object* thread = nullptr;  // A platform thread or a virtual one.
  int32_t depth = -1;
  Method* method = nullptr;
  int32_t bci = -1;
  int32_t slot = -1;  // Unknown for what compiled code holds outside any variable, such as a removed object's fields.
};

// The virtual threads whose frames are in the heap. It reads the whole heap.
std::vector<Object*> findUnmountedThreads(const WorldStopped& world);

// An object may be in several. The roots of one thread are together. An unmounted thread is no root, and its frames'
// objects are reached through it, but those that are given are shown as if they were mounted.
std::vector<Root> findRoots(const WorldStopped& world, std::span<Object* const> unmounted = {});

// Visits the objects in the heap, dead ones too, and then those on the threads' object stacks.
void forEachObject(const WorldStopped& world, const std::function<void(Object*)>& visit);

}  // namespace moka::heap_walk
