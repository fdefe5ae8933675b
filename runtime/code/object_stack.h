// Each thread's stack for the objects that die with a compiled frame. It has cards, like the heap, but the collector
// never sees its objects: their fields are roots for as long as a root refers to them.
//
// Invariant: no object, here or in the heap, refers to an object here, and none here is locked. Only the handles and
// frames of its own thread do, and no frame older than the one that made it. So it may move to the heap at any
// safepoint, and a site that finds no room here may use the heap.
//
// A frame adds CodeImage::objectStackBytes to the top on entry, and whatever ends the frame subtracts it.
#pragma once

#include "runtime/code/frame.h"
#include "runtime/object/heap_reserve.h"
#include "runtime/object/world_stopped.h"

namespace moka::object_stack {

inline constexpr size_t kReservedBytes = size_t{32} << 20;

// The collector gives that much address space before any thread runs.
void useMemory(char* start);

// Gives the thread a stack if it has none and one is left, or opens the one that moveAllToHeap() has closed.
void provide(Thread& self);

// Thread::visitRoots(), with each of these objects replaced by its fields.
void visitRoots(Thread& thread, RootVisitor& visitor);

// Before the interpreter takes over the top frame, to which a callee has returned `result`. May collect. False if the
// heap has no room for the frame's objects, which are then lost.
[[nodiscard]] bool vacate(Thread& self, const Frame& top, Handle result, WhenSpent whenSpent);
// Before a stopped thread's callees may do more with an argument than their callers were compiled to expect. May
// collect, and cannot fail: the heap's reserve holds every stack once, and a stack that needed it takes no new object
// until the heap is within its limit again.
void moveAllToHeap(Thread& self, const WorldStopped& world, Thread& owner);

}  // namespace moka::object_stack
