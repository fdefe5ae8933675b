// Writes the heap to a file in the HPROF format, which VisualVM and Eclipse's Memory Analyzer read.
//
// The dump is streamed while the world is stopped. It runs no Java code and allocates no object, so it works when the
// heap is full, and the memory that it takes does not grow with the number of objects.
#pragma once

#include <string>

#include "runtime/base/result.h"

namespace moka {
class Thread;
}

namespace moka::heap_dump {

struct Request {
  std::string path;
  bool liveOnly = true;  // Collect fully first.
  bool mayOverwrite = false;
  int gzipLevel = 0;           // From 1 to 9, or 0 for a plain file.
  bool isOutOfMemory = false;  // The calling thread is about to throw OutOfMemoryError, and its stack should show that.
};

struct Summary {
  uint64_t bytes = 0;
  int64_t nanos = 0;
  size_t shortenedArrays = 0;  // A record holds at most 4 GB.
};

// The file is readable by its owner only. The thread is Running, and may have stopped the world already.
Checked<Summary> write(Thread& self, const Request& request);

Checked<int> parseGzipLevel(std::string_view text);

// The lines that tell the user of a dump. Scripts look for them, so they are HotSpot's.
std::string describeStart(const Request& request);
std::string describeEnd(Checked<Summary> outcome);

}  // namespace moka::heap_dump
