// What the frontend needs to know about one compilation, and what it leaves for the driver besides the graph.
#pragma once

#include <vector>

#include "jit/frontend/code_estimate.h"
#include "jit/frontend/vm_oracle.h"
#include "jit/ir/graph.h"
#include "jit/ir/recorded_oracle.h"
#include "runtime/base/flags.h"
#include "runtime/base/result.h"
#include "runtime/object/method.h"

namespace moka::jit {

// What the frontend needs from the tiering policy, which it cannot include: the counters and stubs through which
// compiled code reports that it is hot or needs linking.
class Feedback {
 public:
  // As the bci of a loop: one at which on-stack replacement cannot enter, such as a loop of an inlined method.
  static constexpr int kInlinedLoop = -1;

  // These make a counter for a Countdown node. They return nullptr if this code never moves to a higher level.
  virtual int32_t* entryCounter() = 0;
  virtual int32_t* loopCounter(int bci, int lockCount) = 0;
  // For a Countdown. Unless it must be exact, it may count for the thread, and only now and then tell its counter.
  virtual CodeAddress counterStub(bool isExact) = 0;
  // A stub that takes a Method* and a bci, and returns the linked Site*.
  virtual CodeAddress linkStub() = 0;
  // A stub that takes a Class* and a pool index, and returns the constant's bits.
  virtual CodeAddress constantStub() = 0;
  // The estimate for a method's own optimised code. All zero if it has none.
  virtual CodeEstimate estimateOf(Method& method) = 0;
  // Adds what earlier runs have learnt to the method's profile and failures. Call it before reading those.
  virtual void recallProfile(Method& method) = 0;

 protected:
  ~Feedback() = default;
};

struct Compilation {
  static constexpr int kNotOsr = -1;

  Compilation(Thread& self, Feedback& feedback, Method& method, int level)
      : self(self),
        feedback(feedback),
        method(method),
        level(level),
        oracle(self),
        recorded(oracle),
        graph(flags::SaveReplays.empty() ? static_cast<ClassOracle&>(oracle) : recorded) {}

  Thread& self;
  Feedback& feedback;
  Method& method;
  int level;
  int osrBci = kNotOsr;
  int osrLockCount = 0;
  VmOracle oracle;
  RecordedOracle recorded;  // Stands before `oracle` if compilations are saved for replay.
  Graph graph;

  const Tier& tier() const { return tierAt(level); }
  bool usesProfile() const { return tier().optimizes && oracle.speculates; }
};

// Builds the graph from the bytecode. The thread must be Running, because parsing reads objects.
Checked<> parse(Compilation& compilation);

}  // namespace moka::jit
