// The thread dump of SIGQUIT, jstack and jcmd, laid out as the tools that read HotSpot's expect. It runs no Java code
// and allocates no object, so it works when the heap is full.
#pragma once

#include <string>

namespace moka {
class Thread;
}

namespace moka::library {

struct ThreadDumpOptions {
  bool withSynchronizers = false;  // List the java.util.concurrent locks, as -XX:+PrintConcurrentLocks always does.
  bool isExtended = false;         // Say how much each thread has allocated.
};

std::string threadDump(Thread& self, ThreadDumpOptions options);

}  // namespace moka::library
