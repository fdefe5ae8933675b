// What the policy remembers about a method, and about each piece of code compiled for it.
#pragma once

#include <atomic>
#include <vector>

#include "jit/frontend/code_estimate.h"
#include "jit/ir/tiers.h"
#include "runtime/base/mutex.h"
#include "runtime/code/compiled_method.h"

namespace moka {

namespace jit {

struct CodeRecord;
struct CompileTask;

// In low memory. Compiled code counts `remaining` down, and reports to the policy when it is used up.
struct Counter {
  static constexpr int kEntry = -2;

  int32_t remaining;
  int32_t bci;  // Of a loop header, or kEntry, or Feedback::kInlinedLoop.
  int32_t lockCount;
  uint32_t overflows;
  uint32_t overflowsInOneCall;  // How many came in a row with no new entry to the code.
  uint64_t entriesAtLastOverflow;
  CodeRecord* owner;
};

// What the policy knows of one piece of compiled code.
struct CodeRecord {
  ~CodeRecord();

  Counter* newCounter(int32_t period, int bci, int lockCount);

  CompiledMethod* code = nullptr;
  Counter* entryCounter = nullptr;
  std::vector<Counter*> counters;
  CodeEstimate estimate;
  std::atomic<uint64_t> osrEntries = 0;  // How often the interpreter has entered this code at its loop.
  std::atomic<float> nodesRun = 0;       // An estimate from its counters, at level 3.
  std::atomic<uint32_t> lateLinks = 0;   // Runtime calls made for sites that were not linked when it was compiled.
  std::atomic<bool> isRetired = false;

  static CodeRecord& of(const CompiledMethod& code) { return *code.record; }
};

// Guards every TierState and the queues.
inline constinit Mutex policyMutex{LockRank::Policy};

}  // namespace jit

struct TierState {
  std::vector<jit::CompileTask*> tasks;      // Waiting or being compiled.
  std::vector<CompiledMethod*> osrCode;      // The code at which the interpreter can enter its loops.
  jit::CodeEstimate optimized;               // Describes its latest optimised code, for deciding whether to inline it.
  std::atomic<uint16_t> recompilations = 0;  // How often code of the method has been retired.
  uint16_t osrMisses = 0;                    // Back edges passed in search of a loop that has code.
  uint8_t refusedLevels = 0;                 // A bit for each level whose compiler has given up on the method.
  std::atomic<bool> hasMatureProfile =
      false;  // It has been compiled at level 3 or 4, so it need not pass through level 2 again.
  // While the first code that a loaded profile foresees is due: the requests left until a caller waits for it. Else 0.
  uint8_t requestsUntilWaiting = 0;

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
