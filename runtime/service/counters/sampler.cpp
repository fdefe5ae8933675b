#include "runtime/service/counters/sampler.h"

#include <pthread.h>

#include <chrono>
#include <csignal>
#include <optional>
#include <thread>

#include "runtime/base/counter_file.h"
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

// The VM does not know this thread, which touches no object, so it must not be given a signal either. If the system
// has no thread to give, the program runs without being listed.
void startSampler() {
  if (!flags::UsePerfData) return;
  addDescriptions();
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  pthread_attr_setstacksize(&attributes, kStackBytes);
  sigset_t allSignals;
  sigfillset(&allSignals);
  pthread_attr_setsigmask_np(&attributes, &allSignals);
  pthread_t id;
  pthread_create(&id, &attributes, keepSampling, nullptr);
  pthread_attr_destroy(&attributes);
}

}  // namespace moka::counters
