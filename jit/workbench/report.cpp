#include "jit/workbench/report.h"

#include <list>
#include <thread>

#include "jit/workbench/dump_choice.h"
#include "jit/workbench/workbench.h"
#include "runtime/base/flags.h"
#include "runtime/base/mutex.h"
#include "runtime/base/quiet_thread.h"
#include "runtime/code/frame.h"
#include "runtime/heap/allocation_sampling.h"
#include "runtime/object/events.h"
#include "runtime/thread/safepoint.h"

namespace moka::jit::workbench::report {
namespace {

constexpr size_t kMaxEventBytes = size_t{32} << 20;
constexpr size_t kMaxDumpBytes = size_t{192} << 20;
constexpr int64_t kBytesPerAllocationSample = 128 << 10;
constexpr std::chrono::milliseconds kTimeBetweenCollects{10};
constexpr size_t kCollectorStackBytes = 256 << 10;

// What has been gathered. It exists while anybody wants a report.
struct Gathered {
  MethodTable methods;
  std::vector<CompilationData> compilations;
  size_t dumpBytes = 0;
  std::string events;
  size_t lostEvents = 0;
  std::list<Tally> tallies;  // One for each report that is wanted, the longest first.
};

Mutex mutex{LockRank::Workbench};  // Guards `gathered`.
std::optional<Gathered> gathered;
std::atomic<bool> isOn = false;

// The caller holds the mutex.
void collectSamples() {
  uint32_t lost = sampler::collect([](const sampler::Sample& sample) {
    if (!gathered) return;
    for (Tally& tally : gathered->tallies) tally.add(sample, gathered->methods);
  });
  if (!gathered) return;
  for (Tally& tally : gathered->tallies) tally.lost += lost;
}

void* keepCollecting(void* /*unused*/) {
  pthread_setname_np(pthread_self(), "Report");
  for (;;) {
    isOn.wait(false);
    std::this_thread::sleep_for(kTimeBetweenCollects);
    std::lock_guard lock(mutex);
    collectSamples();
  }
}

void forgetUnloadingMethods(const WorldStopped& /*world*/, const Unloading& /*unloading*/) {
  std::lock_guard lock(mutex);
  collectSamples();
  if (gathered) gathered->methods.forgetAddresses();
}

// Finds the youngest frame that is not native. What the VM allocates counts for the call that has led to it.
struct Allocator final : sampling::FrameSink {
  bool add(Method& found, int foundBci, sampling::FrameType type) override {
    if (type == sampling::FrameType::Native) return true;
    method = &found;
    bci = foundBci;
    return false;
  }

  Method* method = nullptr;
  int bci = 0;
};

const CompiledMethod* youngestCode(Thread& self) {
  for (Frame frame = Frame::top(self); !frame.atEnd(); frame = frame.caller()) {
    if (frame.kind() == Frame::Kind::Compiled) return &frame.code();
    const Method* method = frame.kind() == Frame::Kind::Interpreted ? frame.interpreted().method : nullptr;
    if (method != nullptr && !method->isNative()) break;
  }
  return nullptr;
}

void addAllocation(Thread& self, Handle object, uint64_t bytes) {
  Allocator allocator;
  walkFromLastFrame(self, allocator);
  if (allocator.method == nullptr) return;
  const CompiledMethod* code = youngestCode(self);
  std::lock_guard lock(mutex);
  if (!gathered) return;
  AllocationKey key{gathered->methods.siteOf(*allocator.method, allocator.bci), object->klass()->externalName(),
                    code != nullptr ? code->level : 0, code != nullptr ? code->id : 0};
  for (Tally& tally : gathered->tallies) tally.allocatedBytes[key] += bytes;
}

Checked<Tally*> beginTally() {
  static std::once_flag once;
  std::call_once(once, [] {
    events::classesUnloading.listen(forgetUnloadingMethods);
    allocation_sampling::forReport.sampled.listen(addAllocation);
    startQuietThread(keepCollecting, kCollectorStackBytes);
  });
  std::lock_guard lock(mutex);
  collectSamples();
  if (!gathered) {
    MOKA_TRY(sampler::start());
    gathered.emplace();
    allocation_sampling::forReport.meanBytes = kBytesPerAllocationSample;
    isOn = true;
    isOn.notify_one();
  }
  return &gathered->tallies.emplace_back();
}

void endTally(const Tally* ended) {
  std::lock_guard lock(mutex);
  gathered->tallies.remove_if([&](const Tally& tally) { return &tally == ended; });
  if (!gathered->tallies.empty()) return;
  sampler::stop();
  allocation_sampling::forReport.meanBytes = AllocationSampler::kOff;
  isOn = false;
  gathered.reset();
}

std::string pageWith(const Tally* tally) {
  std::unique_lock lock(mutex);
  collectSamples();
  Data data{gathered->methods.methods, gathered->compilations, gathered->events, gathered->lostEvents,
            tally != nullptr ? *tally : gathered->tallies.front()};
  lock.unlock();
  if (flags::PrintFilter.empty()) keepHottestDumps(data.compilations, data.tally);
  return pageFor(data);
}

std::shared_ptr<Decisions> decisionsOf(const Finished& finished, MethodTable& methods) {
  const Trace& trace = finished.trace;
  auto siteAt = [&](PositionId id) {
    return methods.siteOf(id != kNoPosition ? *trace.positions[id].method : *finished.task.method,
                          trace.positions[id].bci);
  };
  auto decisions = std::make_shared<Decisions>();
  for (const CallDecision& call : trace.calls) {
    CallOutcome outcome{call.depth, methods.idOf(*call.callee), call.isInlined, call.reason};
    decisions->calls.push_back({siteAt(call.position), call.position, outcome});
  }
  for (const AllocationFate& fate : trace.allocations)
    decisions->allocations.push_back({siteAt(fate.position), fate.position, fate});
  for (const LoopOutcome& loop : trace.loops) decisions->loops.push_back({siteAt(loop.position), loop.position, loop});
  return decisions;
}

std::shared_ptr<Dump> dumpOf(const Finished& finished, std::unique_ptr<PassHistory> history, MethodTable& methods) {
  auto dump = std::make_shared<Dump>();
  for (const Position& position : finished.trace.positions) {
    const Method& method = position.method != nullptr ? *position.method : *finished.task.method;
    MethodId id = methods.idOf(method);
    auto& listing = methods.methods[id].bytecode;
    if (listing == nullptr) listing = std::make_shared<std::vector<BytecodeLine>>(listBytecode(method));
    dump->positions.push_back({id, position.bci, position.caller});
  }
  dump->bytes = history->close() + dump->positions.size() * sizeof(Dump::Position);
  dump->history = std::move(history);
  dump->llvmLines = finished.trace.llvmLines;
  for (const ListingLine& line : dump->llvmLines) dump->bytes += sizeof line + line.text.size();
  if (finished.code != nullptr) {
    dump->code.emplace(finished.code->image, finished.trace);
    dump->bytes += dump->code->size();
  }
  return dump;
}

}  // namespace

Checked<> start() {
  MOKA_TRY(beginTally());
  return {};
}

bool isGathering() { return isOn; }

void addEvent(const std::string& json) {
  std::lock_guard lock(mutex);
  if (!gathered) return;
  if (gathered->events.size() > kMaxEventBytes) {
    gathered->lostEvents++;
  } else {
    gathered->events.append(gathered->events.empty() ? "" : ",").append(json);
  }
}

void addCompilation(const Finished& finished, std::unique_ptr<PassHistory> history) {
  std::lock_guard lock(mutex);
  if (!gathered || gathered->lostEvents != 0) return;
  MethodTable& methods = gathered->methods;
  std::shared_ptr<Dump> dump = history != nullptr ? dumpOf(finished, std::move(history), methods) : nullptr;
  gathered->dumpBytes += dump != nullptr ? dump->bytes : 0;
  gathered->compilations.push_back(
      {finished.id, finished.task.level, methods.idOf(*finished.task.method), decisionsOf(finished, methods), dump});
  if (gathered->dumpBytes > kMaxDumpBytes)
    gathered->dumpBytes = dropColdDumps(gathered->compilations, gathered->tallies.front(), kMaxDumpBytes / 2);
}

std::string pageOfRun() { return pageWith(nullptr); }

Checked<std::string> pageDuring(const std::function<void()>& wait) {
  const Tally* tally = MOKA_TRY(beginTally());
  wait();
  std::string page = pageWith(tally);
  endTally(tally);
  return page;
}

}  // namespace moka::jit::workbench::report
