// Code of the highest level has no counters, so cold code is found by a trial. When the cache is three quarters full,
// all code is put to sleep: its next call goes through the interpreter's entry, which wakes it. Code that is still
// asleep when the cache is seven eighths full is evicted first.
#include "runtime/code/code_sweeper.h"

#include <algorithm>

#include "runtime/base/log.h"
#include "runtime/code/code_cache.h"
#include "runtime/code/frame.h"
#include "runtime/code/tiering.h"
#include "runtime/thread/safepoint.h"
#include "runtime/thread/threads.h"

namespace moka {
namespace {

constexpr size_t kLeastGrowthToSweep = size_t{2} << 20;

std::atomic<size_t> bytesAfterSweep = 0;
bool isOnTrial = false;

size_t eighths(int count) { return code_cache::capacity() / 8 * count; }
size_t bytesAfterEviction() { return eighths(5); }
size_t bytesToBeginTrial() { return eighths(6); }
size_t bytesToEvict() { return eighths(7); }

// The usage at which the next sweep is due: when the cache has grown by half, or has reached the next threshold.
size_t bytesToSweep() {
  size_t last = bytesAfterSweep;
  size_t mark = last < bytesToBeginTrial() ? bytesToBeginTrial() : bytesToEvict();
  size_t grown = last + std::max(last / 2, kLeastGrowthToSweep);
  return std::max(std::min(grown, mark), last + code_cache::capacity() / 64);
}

bool isObsolete(const WorldStopped& world, const CompiledMethod& code) {
  return code.isInvalid || !(code.isOsr() ? tiering->offersLoop(world, code) : code.method->compiled == &code);
}

void evictColdest(const WorldStopped& world) {
  std::vector<CompiledMethod*> candidates;
  for (CompiledMethod* code : installedCode(world)) {
    if (!code->hasFrames) candidates.push_back(code);
  }
  std::ranges::sort(candidates, {}, [](CompiledMethod* code) { return std::pair(!code->isAsleep, code->id); });
  size_t count = 0;
  for (size_t used = code_cache::usedBytes(); used > bytesAfterEviction() && count < candidates.size(); count++) {
    used -= candidates[count]->image.size;
  }
  log::info(log::Tag::CodeCache, "Evicting {} of {} compiled methods", count, installedCode(world).size());
  freeCode(world, std::span(candidates).first(count));
}

bool sweep(Thread& self, bool isFull) {
  StopTheWorld world(self);
  size_t before = code_cache::usedBytes();
  findRunningCode(world);
  freeObsoleteCode(world);
  if (isFull || code_cache::usedBytes() >= bytesToEvict()) {
    evictColdest(world);
    isOnTrial = false;
  } else if (code_cache::usedBytes() >= bytesToBeginTrial() && !std::exchange(isOnTrial, true)) {
    for (CompiledMethod* code : installedCode(world)) putToSleep(world, *code);
  }
  bytesAfterSweep = code_cache::usedBytes();
  log::info(log::Tag::CodeCache, "Sweep {}K->{}K({}K)", before >> 10, bytesAfterSweep >> 10,
            code_cache::capacity() >> 10);
  return bytesAfterSweep < before;
}

}  // namespace

void maintainCodeCache(Thread& self) {
  if (code_cache::usedBytes() >= bytesToSweep()) sweep(self, false);
}

bool evictCode(Thread& self) {
  if (sweep(self, true)) return true;
  StopTheWorld world(self);
  auto mayBeFrozen = [](CompiledMethod* code) { return code->mayHaveFrozenFrames(); };
  if (std::ranges::none_of(installedCode(world), mayBeFrozen)) return false;
  size_t before = code_cache::usedBytes();
  collector->collectFull(self, "CodeCache GC Aggressive");
  sweep(self, true);
  return code_cache::usedBytes() < before;
}

void findRunningCode(const WorldStopped& world) {
  for (CompiledMethod* code : installedCode(world)) code->hasFrames = code->mayHaveFrozenFrames();
  for (Thread* thread : threads::all(world)) {
    for (Frame frame = Frame::top(*thread); !frame.atEnd(); frame = frame.caller()) {
      if (frame.kind() == Frame::Kind::Compiled) frame.code().hasFrames = true;
    }
  }
}

void freeObsoleteCode(const WorldStopped& world) {
  std::vector<CompiledMethod*> obsolete;
  for (CompiledMethod* code : installedCode(world)) {
    if (!code->hasFrames && isObsolete(world, *code)) obsolete.push_back(code);
  }
  freeCode(world, obsolete);
  bytesAfterSweep = std::min<size_t>(bytesAfterSweep, code_cache::usedBytes());
}

}  // namespace moka
