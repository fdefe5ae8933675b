// Where a recording's events come from. None of it costs anything until the first recording starts.
#pragma once

#include "runtime/service/recorder/current_chunk.h"

namespace moka::recorder {

// Starts listening to the VM's events. Call it once.
void listenToVm();
void recordVmInformation();

// Installs the handler of the signal by which threads are sampled. Call it once.
void prepareExecutionSamples();
// Records the samples that threads have taken of themselves. The caller is Running.
void collectExecutionSamples();
// Asks some of the threads in Java code for a sample, and samples one that is in native code.
void sampleThreads(Thread& self);

// Call it once.
void listenToAllocations();
// Turns the sampling of allocations on or off, and keeps its rate near that of the current detail.
void steerAllocationSamples();

// Records the load of the processors since the last time, if that is a second ago.
void recordCpuLoadIfDue();

}  // namespace moka::recorder
