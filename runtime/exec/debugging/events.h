// What running Java code reports to a debugger. Each event comes on the thread that it is about, and its place is that
// thread's top Java frame. A listener may run Java code and block, and must leave the pending exception as it was.
#pragma once

#include "runtime/base/event.h"
#include "runtime/object/method.h"

namespace moka::debugging {

// The handler that is going to catch an exception. `method` is null if no Java frame has one.
struct Catcher {
  Method* method = nullptr;
  int bci = 0;
};

namespace events {

// These two come before a bytecode runs.
inline constinit Event<Thread&> stepped;
inline constinit Event<Thread&> breakpointReached;

inline constinit Event<Thread&> methodEntered;
// With the result, and whether an exception ends the method.
inline constinit Event<Thread&, Value, bool> methodEnding;
// With the FrameWatch's watcher, and whether an exception ends the frame.
inline constinit Event<Thread&, void*, bool> watchedFrameEnding;

inline constinit Event<Thread&, Handle, Catcher> exceptionThrown;
inline constinit Event<Thread&, Handle> exceptionCaught;

// JNI, or a bytecode with a FieldWatch stop, is about to use a field. The object is null for a static one. The value is
// the one that will be written, and is Void for a read.
inline constinit Event<Thread&, Field&, Handle, Value> fieldUsed;

}  // namespace events
}  // namespace moka::debugging
