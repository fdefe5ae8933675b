// The chunk that takes the events of all recordings that are running.
#pragma once

#include <memory>

#include "runtime/service/recorder/chunk.h"

namespace moka::recorder {

// How much is recorded: what `settings=` chooses.
struct Detail {
  int64_t sampleNanos;         // The time between two samples of a thread.
  int64_t leastBlockingNanos;  // A shorter lock, wait, park or sleep is left out.
  int allocationsPerSecond;
};

inline constexpr Detail kDefaultDetail{20'000'000, 20'000'000, 150};
inline constexpr Detail kProfileDetail{10'000'000, 10'000'000, 300};

// The finer of the running recordings' details, or null if none runs.
inline std::atomic<const Detail*> currentDetail = nullptr;

inline bool isRecording() { return currentDetail.load(std::memory_order_relaxed) != nullptr; }

inline constinit Mutex chunkMutex{LockRank::Tables};
inline std::unique_ptr<Chunk> currentChunk;  // Null if no recording runs.

// Adds an event, if a recording runs: see Chunk::addEvent().
template <typename... Values>
void record(Type type, const Values&... values) {
  std::lock_guard lock(chunkMutex);
  if (currentChunk != nullptr) currentChunk->addEvent(type, values...);
}

}  // namespace moka::recorder
