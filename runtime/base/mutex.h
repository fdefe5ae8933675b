// The VM's mutex, which has a rank. Two rules keep the VM free of deadlocks, and -XX:+VerifyRules checks both:
//
//  - A thread takes mutexes in the order of their ranks, and never holds two of one rank.
//  - A thread reaches no safepoint while it holds one. Another thread may be waiting for that mutex while Running, and
//    would then never stop. The thread list's mutex is the exception, because a thread is Safe while it waits for it.
#pragma once

#include <cstdint>
#include <mutex>

#include "runtime/base/flags.h"

namespace moka {

// From the outermost to the innermost. Give a new mutex the rank Leaf if its holder takes no other.
#define MOKA_LOCK_RANKS(X)                                                                     \
  X(ThreadList)        /* Held for as long as threads are stopped. */                          \
  X(Workbench)         /* What the report and a loaded profile gather. */                      \
  X(Policy)            /* The compilers' queues and each method's TierState. */                \
  X(Resolution)        /* Deciding the outcome of a symbolic reference. */                     \
  X(LoaderConstraints) /* The constraints, and adding a class to a loader. */                  \
  X(Linking)           /* Making loaders, array classes, sites and modules. */                 \
  X(Hierarchy)         /* The tree of classes, and the compiled code that depends on it. */    \
  X(Stubs)             /* The caches of generated stubs. */                                    \
  X(Tables)            /* Tables whose entries take roots or metadata, such as the strings. */ \
  X(ClassGroups)                                                                               \
  X(CodeCache)                                                                                 \
  X(RootSet)                                                                                   \
  X(RootRegistry)                                                                              \
  X(Arena)                                                                                     \
  X(ArenaRegions)  /* The low memory that all arenas share. */                                 \
  X(OldAllocation) /* Allocating directly in the old space. */                                 \
  X(Leaf)                                                                                      \
  X(Collector) /* What a write barrier may need, while its thread holds any other. */

enum class LockRank : uint8_t {
#define X(name) name,
  MOKA_LOCK_RANKS(X)
#undef X
};

// Use it with std::lock_guard, std::unique_lock and std::condition_variable_any.
class Mutex {
 public:
  constexpr explicit Mutex(LockRank rank) : rank_(rank) {}

  void lock() {
    if (flags::VerifyRules) [[unlikely]]
      noteLocking();
    mutex_.lock();
  }

  bool try_lock() {
    if (!mutex_.try_lock()) return false;
    if (flags::VerifyRules) [[unlikely]]
      noteLocking();
    return true;
  }

  void unlock() {
    if (flags::VerifyRules) [[unlikely]]
      noteUnlocking();
    mutex_.unlock();
  }

  // Ends the process if the calling thread holds a mutex that forbids safepoints.
  static void checkNoneHeldAtSafepoint();

 private:
  void noteLocking() const;
  void noteUnlocking() const;

  std::mutex mutex_;
  LockRank rank_;
};

}  // namespace moka
