#include "jit/workbench/sampler.h"

#include <sys/time.h>

#include <atomic>
#include <csignal>
#include <span>

#include "runtime/base/x86/signal_context.h"
#include "runtime/code/code_cache.h"
#include "runtime/code/compiled_method.h"

namespace moka::jit::workbench::sampler {
namespace {

constexpr int kPeriodMicros = 1000;  // The kernel rounds it up to its tick.
constexpr int kTableBits = 18;
constexpr size_t kTableSize = size_t{1} << kTableBits;
constexpr size_t kMaxProbes = 64;

// A row of the hash table that counts samples. The table uses open addressing and no locks, because a signal handler
// adds to it. A key of 0 marks a free row, which works because no compilation has the id 0.
struct Row {
  std::atomic<uint64_t> key;
  std::atomic<uint32_t> count;
};
Row* table = nullptr;

std::atomic<uint32_t> inInterpreter;
std::atomic<uint32_t> inCompilers;
std::atomic<uint32_t> inRuntime;
thread_local bool isCompilerThread = false;

// Adds one sample to the key's row. If no row is found within kMaxProbes, the sample is lost.
void count(uint64_t key) {
  size_t home = key * 0x9E3779B97F4A7C15 >> (64 - kTableBits);
  for (size_t probe = 0; probe < kMaxProbes; probe++) {
    Row& row = table[(home + probe) % kTableSize];
    uint64_t present = 0;
    if (!row.key.compare_exchange_strong(present, key) && present != key) continue;
    row.count++;
    return;
  }
}

// The signal handler. It may read the CompiledMethod without a lock, because code that is being executed is not freed.
void takeSample(int /*signal*/, siginfo_t* /*info*/, void* context) {
  const uint8_t* pc = SignalContext(context).pc();
  if (const CompiledMethod* code = CompiledMethod::containing(pc)) {
    count(static_cast<uint64_t>(code->id) << 32 | static_cast<uint32_t>(pc - code->image.start));
  } else if (isCompilerThread) {
    inCompilers++;
  } else if (code_cache::contains(pc)) {
    inInterpreter++;
  } else {
    inRuntime++;
  }
}

void setTimer(int micros) {
  itimerval timer{{0, micros}, {0, micros}};
  setitimer(ITIMER_PROF, &timer, nullptr);
}

}  // namespace

void start() {
  table = new Row[kTableSize]();
  struct sigaction action {};
  action.sa_sigaction = takeSample;
  action.sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK;
  sigaction(SIGPROF, &action, nullptr);
  setTimer(kPeriodMicros);
}

void stop() { setTimer(0); }

void markCompilerThread() { isCompilerThread = true; }

uint32_t Samples::countIn(int id) const {
  uint32_t total = 0;
  if (auto code = inCode.find(id); code != inCode.end()) {
    for (auto [offset, hits] : code->second) total += hits;
  }
  return total;
}

Samples soFar() {
  Samples samples{{}, inInterpreter, inCompilers, inRuntime};
  for (const Row& row : std::span(table, kTableSize)) {
    if (uint64_t key = row.key) samples.inCode[static_cast<int>(key >> 32)][static_cast<uint32_t>(key)] = row.count;
  }
  return samples;
}

}  // namespace moka::jit::workbench::sampler
