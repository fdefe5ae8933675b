#include "runtime/service/recorder/recordings.h"

#include <fmt/chrono.h>
#include <unistd.h>

#include <filesystem>
#include <list>

#include "runtime/base/host.h"
#include "runtime/base/log.h"
#include "runtime/base/problem.h"
#include "runtime/base/text.h"
#include "runtime/code/code_positions.h"
#include "runtime/exec/thread_life.h"
#include "runtime/object/events.h"
#include "runtime/service/recorder/sources.h"
#include "runtime/service/recorder/spool.h"
#include "runtime/thread/safepoint.h"

namespace moka::recorder {
namespace {

constexpr size_t kStackBytes = size_t{256} << 10;

struct Recording : RecordingStatus {
  explicit Recording(const RecordingStatus& status) : RecordingStatus(status), spool(plan.maxBytes) {}

  Spool spool;
  Deadline nextStep;  // The end of its delay, and then that of its duration.
  bool hasWarned = false;
};

// Guards what follows. Its holder writes files, so it is taken and held only while Safe: see Control.
std::mutex controlMutex;
std::list<Recording> recordings;
int lastNumber = 0;

Permit planChanged;  // Wakes the recorder's thread.

// Brings the current chunk up to date, and then holds controlMutex with the thread Safe.
class Control {
 public:
  explicit Control(Thread& self) : safe_(afterCollecting(self)), lock_(controlMutex) {}

 private:
  static Thread& afterCollecting(Thread& self) {
    if (isRecording()) collectExecutionSamples();
    return self;
  }

  SafeScope safe_;
  std::lock_guard<std::mutex> lock_;
};

void warnIfFailed(const Recording& recording, const Checked<>& outcome) {
  if (!outcome) host::warn(fmt::format("recording {}: {}", recording.plan.name, outcome.error().message));
}

// The finest detail of the running recordings, or null.
const Detail* wantedDetail() {
  const Detail* detail = nullptr;
  for (const Recording& recording : recordings) {
    if (!recording.isDelayed && detail != &kProfileDetail) detail = recording.plan.detail;
  }
  return detail;
}

// Gives the current chunk to the recordings that are running, and begins another.
void turnChunk() {
  std::unique_ptr<Chunk> finished;
  {
    std::lock_guard lock(chunkMutex);
    finished = std::exchange(currentChunk, std::make_unique<Chunk>());
  }
  recordVmInformation();
  if (finished == nullptr) return;
  std::string bytes = std::move(*finished).finish();
  for (Recording& recording : recordings) {
    Checked<> kept = recording.isDelayed ? Checked<>() : recording.spool.append(bytes);
    if (!kept && !std::exchange(recording.hasWarned, true)) warnIfFailed(recording, kept);
    if (uint64_t lost = recording.spool.takeLostBytes()) record(Type::DataLoss, log::uptimeNanos(), lost, lost);
  }
}

// Turns the sources of events on or off, after a recording has begun or ended.
void followRecordings() {
  currentDetail = wantedDetail();
  steerAllocationSamples();
  planChanged.grant();
  std::lock_guard lock(chunkMutex);
  if (!isRecording()) currentChunk.reset();
}

void begin(Recording& recording) {
  turnChunk();
  recording.isDelayed = false;
  int64_t nanos = recording.plan.durationNanos;
  recording.nextStep = nanos != 0 ? Deadline::afterNanos(nanos) : Deadline{};
  followRecordings();
}

void remove(const Recording& recording) {
  recordings.remove_if([number = recording.number](const Recording& each) { return each.number == number; });
  followRecordings();
}

Checked<> write(const Recording& recording, const std::string& path) {
  turnChunk();
  return recording.spool.copyTo(path);
}

// The absolute path of the file that the user's path stands for.
std::string fileFor(const std::string& pattern, int number) {
  std::error_code ignored;
  std::filesystem::path path = std::filesystem::current_path(ignored) / withProcessId(pattern);
  if (!std::filesystem::is_directory(path, ignored)) return path;
  return path / fmt::format("moka-pid-{}-id-{}-{:%Y_%m_%d_%H_%M_%S}.jfr", getpid(), number,
                            fmt::localtime(std::time(nullptr)));
}

bool isChunkFull() {
  std::lock_guard lock(chunkMutex);
  return std::ranges::any_of(recordings, [](const Recording& recording) {
    return !recording.isDelayed && currentChunk->size() >= recording.spool.chunkBytes();
  });
}

// Begins and ends the recordings whose time has come. Returns when the next one's will.
Deadline keepTimes() {
  Deadline next;
  for (auto position = recordings.begin(); position != recordings.end();) {
    Recording& recording = *position++;
    if (recording.isDelayed && recording.nextStep.hasPassed()) begin(recording);
    if (recording.isDelayed || !recording.nextStep.hasPassed()) {
      next.nanos = std::min(next.nanos, recording.nextStep.nanos);
      continue;
    }
    warnIfFailed(recording, write(recording, recording.plan.path));
    remove(recording);
  }
  return next;
}

// The body of the recorder's thread.
void serve(Thread& self, void* /*argument*/) {
  for (Deadline nextSample{0};;) {
    if (const Detail* detail = currentDetail; detail != nullptr && nextSample.hasPassed()) {
      nextSample = Deadline::afterNanos(detail->sampleNanos);
      sampleThreads(self);
    }
    SafeScope safe(self);
    Deadline next = Deadline::afterNanos(kDefaultDetail.sampleNanos);
    // Sampling goes on while a command writes a file.
    if (std::unique_lock lock(controlMutex, std::try_to_lock); lock) {
      next = keepTimes();
      if (isChunkFull()) turnChunk();
      steerAllocationSamples();
    }
    if (isRecording()) {
      recordCpuLoadIfDue();
      next.nanos = std::min(next.nanos, nextSample.nanos);
    }
    planChanged.await(next);
  }
}

void writeAtExit(Thread& self) {
  Control control(self);
  for (const Recording& recording : recordings) {
    if (recording.plan.dumpsOnExit && !recording.isDelayed)
      warnIfFailed(recording, write(recording, recording.plan.path));
  }
  recordings.clear();
  followRecordings();
}

Checked<> prepareOnce() {
  static std::once_flag listening;
  std::call_once(listening, [] {
    CodePositions::areWanted = true;
    prepareExecutionSamples();
    listenToVm();
    listenToAllocations();
    events::exiting.listen(writeAtExit);
  });
  static std::atomic<bool> hasThread = false;
  if (hasThread.exchange(true) || threads::startInternal("Recorder", kStackBytes, serve, nullptr)) return {};
  hasThread = false;
  return problem("the system refuses a thread for the recorder");
}

Checked<Recording*> find(const std::string& name) {
  for (Recording& recording : recordings) {
    if (name.empty() || recording.plan.name == name || std::to_string(recording.number) == name) return &recording;
  }
  return name.empty() ? problem("There is no recording. Use JFR.start to start one.")
                      : problem("Could not find the recording {}. Use JFR.check to list them.", name);
}

// Writes the recording to the given path, or else to its own, or else to the working folder.
Checked<Written> dump(const Recording& recording, const std::string& path) {
  if (recording.isDelayed) return problem("The recording {} has not begun yet.", recording.plan.name);
  std::string file =
      path.empty() && !recording.plan.path.empty() ? recording.plan.path : fileFor(path, recording.number);
  MOKA_TRY(write(recording, file));
  return Written{recording.plan.name, file, recording.spool.bytes()};
}

}  // namespace

Checked<RecordingStatus> startRecording(Thread& self, RecordingPlan plan) {
  MOKA_TRY(prepareOnce());
  Control control(self);
  if (!plan.name.empty() && find(plan.name)) return problem("A recording is already named {}.", plan.name);
  int number = lastNumber + 1;
  if (plan.name.empty()) plan.name = std::to_string(number);
  if (!plan.path.empty() || plan.dumpsOnExit || plan.durationNanos != 0) {
    plan.path = fileFor(plan.path, number);
    MOKA_TRY(checkCanWrite(plan.path));
  }
  Recording& recording = recordings.emplace_back(RecordingStatus{number, plan, true});
  if (Checked<> opened = recording.spool.open(); !opened) {
    recordings.pop_back();
    return opened.error();
  }
  lastNumber = number;
  recording.nextStep = Deadline::afterNanos(plan.delayNanos);
  if (plan.delayNanos == 0) begin(recording);
  planChanged.grant();
  return RecordingStatus(recording);
}

Checked<Written> dumpRecording(Thread& self, const std::string& name, const std::string& path) {
  Control control(self);
  return dump(*MOKA_TRY(find(name)), path);
}

Checked<Written> stopRecording(Thread& self, const std::string& name, const std::string& path) {
  Control control(self);
  Recording& recording = *MOKA_TRY(find(name));
  bool writes = !path.empty() || (!recording.plan.path.empty() && !recording.isDelayed);
  Written written = writes ? MOKA_TRY(dump(recording, path)) : Written{recording.plan.name, "", 0};
  remove(recording);
  return written;
}

Checked<std::vector<RecordingStatus>> listRecordings(Thread& self, const std::string& name) {
  Control control(self);
  if (name.empty()) return std::vector<RecordingStatus>(recordings.begin(), recordings.end());
  return std::vector<RecordingStatus>{*MOKA_TRY(find(name))};
}

}  // namespace moka::recorder
