// The recordings that have been started, and the thread that samples for them and keeps their times. Several may run at
// once. They then share their events, which have the finer of their details.
//
// These functions take a Running thread, and reach safepoints.
#pragma once

#include <optional>

#include "runtime/service/recorder/current_chunk.h"

namespace moka::recorder {

struct RecordingPlan {
  std::string name;  // If empty, the recording's number.
  std::string path;  // Empty for none. For a folder, a file in it gets a name with the process id and the time.
  const Detail* detail = &kDefaultDetail;
  int64_t delayNanos = 0;
  int64_t durationNanos = 0;  // These two are 0 for no limit.
  uint64_t maxBytes = 0;
  bool dumpsOnExit = false;
};

struct RecordingStatus {
  int number = 0;
  RecordingPlan plan;  // With its name, and with the absolute path of its file if it has one.
  bool isDelayed = false;
};

// The outcome of a dump or a stop.
struct Written {
  std::string name;
  std::string path;  // Empty if nothing was written.
  uint64_t bytes = 0;
};

Checked<RecordingStatus> startRecording(Thread& self, RecordingPlan plan);

// A recording is found by its name or its number. With an empty `path`, the one of its plan is used.
// Writes what has been recorded so far. An empty name means the oldest recording.
Checked<Written> dumpRecording(Thread& self, const std::string& name, const std::string& path);
// Ends the recording, and writes it if there is a path. If that fails it goes on, so that another path can be tried.
Checked<Written> stopRecording(Thread& self, const std::string& name, const std::string& path);

// The one with this name, or all for an empty name.
Checked<std::vector<RecordingStatus>> listRecordings(Thread& self, const std::string& name);

}  // namespace moka::recorder
