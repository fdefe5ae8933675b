// Upcalls: C functions that call a method handle.
#pragma once

#include <functional>

#include "runtime/thread/thread.h"
#include "runtime/x86/foreign_stubs.h"

namespace moka::foreign {

// Takes the arguments from the registers, calls the target, and puts the results there.
using Upcall = std::function<Result<void>(Thread& self, Handle target, CallRegisters& registers)>;

// Returns the address of a C function that runs `upcall`, and keeps `target` alive until it is freed. The function
// attaches a thread that the VM does not know. If an exception comes out of `upcall`, the process ends.
Result<int64_t> newUpcallStub(Thread& self, Handle target, Upcall upcall);

// Returns false if the address is not that of such a function.
bool freeUpcallStub(Thread& self, int64_t address);

}  // namespace moka::foreign
