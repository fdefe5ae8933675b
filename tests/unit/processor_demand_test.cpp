#include "jit/policy/processor_demand.h"

#include "tests/unit/catch.h"

namespace moka::jit {
namespace {

constexpr int64_t kMillisecond = 1'000'000;

// A machine whose time passes on request. Shares are in percent of one processor.
struct Machine {
  explicit Machine(double processors) : demand(processors, clocks) {}

  void pass(int64_t millis, int64_t othersShare, int64_t ownShare) {
    clocks.elapsedNanos += millis * kMillisecond;
    clocks.processNanos += millis * kMillisecond * (othersShare + ownShare) / 100;
    clocks.threadNanos += millis * kMillisecond * ownShare / 100;
    ownShare == 0 ? demand.afterRest(clocks) : demand.afterWork(clocks);
  }

  ProcessorDemand::Clocks clocks{};
  ProcessorDemand demand;
};

bool isSpare(double processors, int64_t othersShare, int64_t ownShare) {
  Machine machine(processors);
  machine.pass(2000, othersShare, ownShare);
  return machine.demand.leavesSpareProcessor();
}

}  // namespace

TEST_CASE("a processor is spare unless other threads fill the machine", "[policy]") {
  CHECK(isSpare(2, 100, 0));
  CHECK(isSpare(2, 100, 100));
  CHECK(isSpare(8, 600, 100));
  CHECK(isSpare(1, 10, 0));
  CHECK_FALSE(isSpare(2, 170, 0));
  CHECK_FALSE(isSpare(1, 100, 0));
}

TEST_CASE("a quota of part of a processor can be filled too", "[policy]") {
  CHECK(isSpare(0.25, 5, 0));
  CHECK_FALSE(isSpare(0.25, 25, 0));
  CHECK_FALSE(isSpare(1.25, 125, 0));
}

TEST_CASE("waiting for a processor shows the demand that was pushed aside", "[policy]") {
  CHECK(isSpare(2, 125, 0));
  CHECK_FALSE(isSpare(2, 125, 65));
}

TEST_CASE("the long tail of compilations leaves the last idle processor alone", "[policy]") {
  for (int processors : {2, 4}) {
    Machine machine(processors);
    machine.pass(10'000, 100, 100);
    CHECK(machine.demand.leavesSpareProcessor() == (processors == 4));
  }
}

TEST_CASE("demand outlasts a short lull, but not a long one", "[policy]") {
  Machine machine(2);
  machine.pass(2000, 200, 0);
  machine.pass(0, 0, 0);
  machine.pass(20, 0, 0);
  CHECK_FALSE(machine.demand.leavesSpareProcessor());
  machine.pass(500, 0, 0);
  CHECK(machine.demand.leavesSpareProcessor());
}

}  // namespace moka::jit
