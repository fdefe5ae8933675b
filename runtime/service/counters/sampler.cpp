#include "runtime/service/counters/sampler.h"

#include <pthread.h>

#include <chrono>
#include <csignal>
#include <optional>
#include <thread>

#include "runtime/base/counter_file.h"
#include "runtime/base/quiet_thread.h"
#include "runtime/base/transient_files.h"
#include "runtime/library/library.h"
#include "runtime/object/events.h"
#include "runtime/service/counters/sampled_counters.h"
#include "runtime/thread/thread_list.h"

namespace moka::counters {
namespace {

constexpr std::chrono::milliseconds kInterval(50);
constexpr size_t kStackBytes = size_t{256} << 10;

// The file is made only after this. A tool that has read it may attach at once, and its signal would kill a VM that has
// no handler yet.
std::atomic<bool> isReadyForTools = false;

void* keepSampling(void* /*argument*/) {
  pthread_setname_np(pthread_self(), "Counter Sampler");
  std::optional<std::span<char>> file;
  for (SampledCounters counters;;) {
    std::this_thread::sleep_for(kInterval);
    counters.sampleClock();
    // Whoever stops the world holds this mutex, so no collection runs while we have it. During a pause, the other
    // counters keep their values.
    if (std::unique_lock lock(ThreadList::instance().mutex, std::try_to_lock); lock) counters.sampleVm();
    // A tool waits seconds for a file that is not ready, even if its VM has exited. So none is made any earlier.
    if (flags::PerfDisableSharedMem || !isReadyForTools || !counters.areComplete()) continue;
    if (!file) file = counter_file::create(perf_data::block().size());
    if (!file->empty()) perf_data::updateCopy(*file);
  }
}

const Subscription kOnReady(library::readyForTools, [](Thread& /*self*/) { isReadyForTools = true; });
const Subscription kOnExit(events::exiting, [](Thread& /*self*/) { transient_files::removeAll(); });

}  // namespace

// If the system has no thread to give, the program runs without being listed.
void startSampler() {
  if (!flags::UsePerfData) return;
  addDescriptions();
  startQuietThread(keepSampling, kStackBytes);
}

}  // namespace moka::counters
