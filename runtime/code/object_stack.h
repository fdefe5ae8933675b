// The object stack: memory of each thread for objects that escape analysis has shown to die with a compiled frame. The
// write barrier's table covers it, so that needs no special case. The collector never moves or marks these objects.
// Instead, their fields count as roots for as long as a root leads to them.
//
// Invariant: no object in the heap refers to an object here, and no object here is locked. Only the handles and frames
// of its own thread refer to it, and no frame older than the one that made it; besides, one other object of that frame
// may. So a frame's objects can be moved to the heap together at any safepoint, and an allocation that finds no room
// here can use the heap instead.
//
// A frame adds CodeImage::objectStackBytes to the top on entry, and whatever ends the frame subtracts it.
#pragma once

#include "runtime/code/frame.h"
#include "runtime/object/heap_reserve.h"
#include "runtime/object/world_stopped.h"

namespace moka::object_stack {

inline constexpr size_t kReservedBytes = size_t{32} << 20;

// Sets the address of the kReservedBytes that all object stacks share. The collector calls it before any thread runs.
void useMemory(char* start);

// Gives the thread an object stack if it has none and one is left, or reopens the one that moveAllToHeap() has closed.
void provide(Thread& self);

// Visits a thread's roots for the collector. It works like visitThreadRoots(), but in place of a reference to an object
// on the object stack it visits that object's fields. The thread is the caller, or cannot run.
void visitRoots(Thread& thread, RootVisitor& visitor);

// Moves the top frame's objects to the heap and pops them, before the frame is deoptimised. `result` is what the
// frame's callee returned, which may be one of them. May collect. Returns false if the heap has no room, in which case
// the objects are lost.
[[nodiscard]] bool vacate(Thread& self, const Frame& top, Handle result, WhenSpent whenSpent);
// Moves the objects in the top `bytes` of the thread's own object stack to the heap, before the frames that made them
// leave the thread. Those are the frames above the one that `end` links to. May collect. Returns false if the heap has
// no room, and the objects then stay.
[[nodiscard]] bool moveTopToHeap(Thread& self, uint32_t bytes, const FrameLink* end);
// Whether the object lies on some thread's object stack.
bool holds(const Object* object);
// Moves all of a thread's stack objects to the heap. This is needed when code is invalidated, because a callee may then
// let an argument escape that its caller was compiled to keep on the stack.
//
// It may collect, and cannot fail: the heap's reserve is large enough for all object stacks together. A stack that
// needed the reserve is closed to new objects until the heap is within its limit again.
void moveAllToHeap(Thread& self, const WorldStopped& world, Thread& owner);

// The objects on a stopped thread's stack that its roots lead to.
std::vector<Object*> objectsOf(Thread& thread);

}  // namespace moka::object_stack
