// What the tiering policy remembers about a method, and about each piece of code compiled for it.
//
// That state lies in four places, because each has its own lifetime and its own readers:
//
//   Method       invocationBudget and backEdgeBudget, which the interpreter counts down, and `compiled`, the code
//                that calls now enter. Generated code needs the budgets at fixed offsets, from the very first call.
//   TierState    What outlasts any one compilation: pending tasks, code for loops, and the history of recompilations.
//                It is allocated when the method first calls the policy, as most loaded methods never run.
//   CodeRecord   The counters and estimates of one piece of compiled code. A method may have several pieces at once,
//                and each record is freed with its code.
//   CompileTask  One request, from when it is queued until its compilation ends: see compile_queue.h.
//
// The budgets and the counters are updated without locks or atomic instructions. A lost update only changes when a
// method is compiled.
#pragma once

#include <atomic>
#include <vector>

#include "jit/frontend/code_estimate.h"
#include "jit/ir/tiers.h"
#include "runtime/base/mutex.h"
#include "runtime/code/compiled_method.h"

namespace moka {

namespace jit {

namespace aot {
struct Item;
}
struct CodeRecord;
struct CompileTask;

// A count of calls, or of one loop's iterations, in compiled code. The code counts `remaining` down, and calls the
// policy when it runs out, which is an "overflow". It lies in low memory, so that an instruction can address it.
struct Counter {
  static constexpr int kEntry = -2;

  int32_t remaining;
  int32_t bci;  // That of a loop header, or kEntry, or Feedback::kInlinedLoop.
  int32_t lockCount;
  uint32_t overflows;
  uint32_t overflowsInOneCall;  // Consecutive overflows with no new entry to the code between them.
  uint64_t entriesAtLastOverflow;
  CodeRecord* owner;
};

// What the policy knows about one piece of compiled code.
struct CodeRecord {
  ~CodeRecord();

  // Allocates a counter for code of this level. It is freed with the record.
  Counter* newCounter(int level, int bci, int lockCount);

  CompiledMethod* code = nullptr;
  Counter* entryCounter = nullptr;
  std::vector<Counter*> counters;
  CodeEstimate estimate;
  std::atomic<uint64_t> osrEntries = 0;  // How often the interpreter has entered this code at its loop.
  std::atomic<float> nodesRun = 0;       // The IR nodes that level 3 code has executed, estimated from its counters.
  std::atomic<uint32_t> lateLinks = 0;   // Runtime calls made for sites that were not linked when it was compiled.
  std::atomic<bool> isRetired = false;
  std::atomic<aot::Item*> savedAs = nullptr;  // Its entry in the AOT cache, if it has one.
  std::atomic<int32_t> trapsToForgive = 0;    // For code from the cache: see kTrapsForgivenSavedCode.

  static CodeRecord& of(const CompiledMethod& code) { return *code.record; }
};

// Guards the compile queues and every TierState. The atomic fields of a TierState may be read without it.
inline constinit Mutex policyMutex{LockRank::Policy};

}  // namespace jit

// What the policy knows about one method.
struct TierState {
  std::vector<jit::CompileTask*> tasks;      // Those that are waiting or being compiled.
  std::vector<CompiledMethod*> osrCode;      // The code at which the interpreter can enter its loops.
  jit::CodeEstimate optimized;               // Describes its latest optimised code, for deciding whether to inline it.
  std::atomic<uint16_t> recompilations = 0;  // How often its code has been retired, other than for an agent.
  uint16_t osrMisses = 0;                    // Back edges passed while waiting to reach a loop that has code.
  uint8_t refusedLevels = 0;                 // A bit for each level whose compiler has given up on the method.
  std::atomic<bool> hasMatureProfile = false;  // It has been compiled at level 3 or 4, so it skips level 2 from now on.
  // Non-zero while a method that a loaded profile knows to be hot waits for its first code. Each request counts it
  // down, and once it is 1 the requesting thread blocks until the code is ready.
  uint8_t requestsUntilWaiting = 0;
  // While the method is interpreted and has saved code that does not fit yet: the calls until the next try.
  std::atomic<uint16_t> callsUntilRetry = 0;

  // Returns the method's state, or null if it has none yet. Threads read the pointer without a lock, so it is stored
  // with a release and loaded with an acquire.
  static TierState* find(const Method& method) { return __atomic_load_n(&method.tierState, __ATOMIC_ACQUIRE); }
  // Returns the state of a method that is known to have one.
  static TierState& of(const Method& method) { return *find(method); }
  // Gives the method its state. The caller holds policyMutex.
  static void create(Method& method) { __atomic_store_n(&method.tierState, new TierState, __ATOMIC_RELEASE); }

  // Returns the code for the loop whose header is at `bci`, or null if there is none.
  CompiledMethod* osrCodeAt(int bci) const {
    for (CompiledMethod* code : osrCode) {
      if (code->osrBci == bci) return code;
    }
    return nullptr;
  }
};

}  // namespace moka
