// Lets what a debugger has attached to a virtual thread's frames (see debugged_frames.h) go with them from one carrier
// to the next. Neither function reaches a safepoint.
#pragma once

#include "runtime/thread/thread.h"

namespace moka::debugging {

// Takes the notes of the virtual thread's frames from its carrier. Call it just before they are frozen.
void packNotes(Thread& self);
// Gives them to the new carrier, just after the frames are thawed.
void unpackNotes(Thread& self);

}  // namespace moka::debugging
