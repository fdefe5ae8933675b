// What the user has asked to happen when the VM runs out of memory, before any OutOfMemoryError is thrown.
#pragma once

#include <string_view>

#include "runtime/base/event.h"

namespace moka {

class Thread;

// Memory has run out for the first time. This comes before any of the flags below is obeyed.
inline constinit Event<Thread&, std::string_view> firstOutOfMemory;

enum class Resource : uint8_t { Heap, Threads, Other };

namespace events {

// The thread is about to throw an OutOfMemoryError with this message. A listener may run Java code.
inline constinit Event<Thread&, Resource, std::string_view> resourceExhausted;

}  // namespace events

// Obeys OnOutOfMemoryError, CrashOnOutOfMemoryError and ExitOnOutOfMemoryError, the first time that it is called.
void reportOutOfMemory(std::string_view message);

}  // namespace moka
