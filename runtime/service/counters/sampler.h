// The thread that serves jps and jstat. Every 50 ms it samples the counters that nothing else keeps up to date, and
// copies all counters to the process's counter file.
//
// Only this thread touches the file. So start-up does not wait for it, and a slow disk stalls no Java thread.
#pragma once

namespace moka::counters {

// Call it once the flags, the properties and the heap are final. It does nothing under -XX:-UsePerfData.
void startSampler();

}  // namespace moka::counters
