// Puts the classes, threads, objects and roots of a stopped world into the records of an HPROF file.
#pragma once

#include "runtime/object/world_stopped.h"
#include "runtime/service/heap_dump/hprof_writer.h"

namespace moka {
class Thread;
}

namespace moka::heap_dump {

// Returns how many arrays were too long for a record. `outOfMemory` is the thread that has run out, or null.
size_t writeRecords(const WorldStopped& world, HprofWriter& out, Thread* outOfMemory);

}  // namespace moka::heap_dump
