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
  uint64_t osrEntries = 0;
  std::atomic<float> nodesRun = 0;      // An estimate from its counters, at level 3.
  std::atomic<uint32_t> lateLinks = 0;  // Runtime calls made for sites that were not linked when it was compiled.
  std::atomic<bool> isRetired = false;

  static CodeRecord& of(const CompiledMethod& code) { return *code.record; }
};

// Guards every TierState and the queues.
inline constinit Mutex policyMutex{LockRank::Policy};

}  // namespace jit

struct TierState {
  std::vector<jit::CompileTask*> tasks;  // Waiting or being compiled.
  std::vector<CompiledMethod*> osrCode;
  jit::CodeEstimate optimized;
  uint16_t recompilations = 0;
  uint16_t osrMisses = 0;       // Back edges passed in search of a loop that has code.
  uint8_t refusedLevels = 0;    // A bit for each level whose compiler has given up on the method.
  bool hasRipeProfile = false;  // It has been compiled at level 3 or 4, so it need not pass through level 2 again.
  // While the first code that a loaded profile foresees is due: the requests left until a caller waits for it. Else 0.
  uint8_t patience = 0;

  CompiledMethod* osrCodeAt(int bci) const {
    for (CompiledMethod* code : osrCode) {
      if (code->osrBci == bci) return code;
    }
    return nullptr;
  }
};

}  // namespace moka
