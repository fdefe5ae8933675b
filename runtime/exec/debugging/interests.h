// Tells the VM what a debugger wants to see. Whatever does not concern it stays compiled:
//
//  - A stop marks one bytecode. Its method is interpreted, on every thread, for as long as it has one.
//  - A thread that reports steps, or every method's entry or exit, interprets everything. Other threads do not.
//  - A frame with a watch or a request is interpreted. Its callees are not.
//  - Exceptions are reported by compiled code too.
#pragma once

#include "runtime/object/method.h"
#include "runtime/object/world_stopped.h"

namespace moka::debugging {

// Whether a thread may come to report them, which compiled code must then provide for. It is set before any Java code
// runs.
inline bool mayReportExceptions = false;

// The bits of an entry of Method::stops.
enum class StopKind : uint8_t { Breakpoint = 1, FieldWatch = 2 };

inline bool hasStop(const Method& body, int bci, StopKind kind) {
  return body.stops != nullptr && (body.stops.get()[bci] & static_cast<uint8_t>(kind)) != 0;
}

// Adds or removes a stop. The world must be stopped, unless the body cannot have run yet. Follow additions with
// leaveCodeWithStops().
void setStop(Method& body, int bci, StopKind kind, bool isSet);

// Invalidates the compiled code that contains a body with a stop.
void leaveCodeWithStops(Thread& self, const WorldStopped& world);

// Says that no body which may still run has a stop of this kind, and calls stopWatchingIfIdle().
void noteNoStopsLeft(const WorldStopped& world, StopKind kind);

// Gives the interpreter its full speed back, unless a stop or a thread still needs it to watch each bytecode.
void stopWatchingIfIdle(const WorldStopped& world);

// The interests that a debugger chooses. The others follow from its watches and requests.
uint8_t chosenInterestsOf(const Thread& thread);

// Sets those for `owner`, which is the caller or cannot run. The list of threads is locked. It may collect.
void setChosenInterests(Thread& self, Thread& owner, uint8_t interests);

// Moves the objects of the owner's object stack to the heap, where a debugger may keep them. The same conditions hold.
void exposeStackObjects(Thread& self, Thread& owner);

}  // namespace moka::debugging
