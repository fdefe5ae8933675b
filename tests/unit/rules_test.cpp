// Each test breaks one of the VM's rules, and expects -XX:+VerifyRules or the compiler to say so.
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <functional>

#include "runtime/thread/safepoint.h"
#include "runtime/thread/threads.h"
#include "tests/unit/catch.h"

using namespace moka;

namespace {

// Runs the function in a child process. Returns the message with which it aborts, or "" if it comes to its end.
std::string lastWordsOf(const std::function<void()>& function, bool verifiesRules = true) {
  int ends[2];
  REQUIRE(pipe(ends) == 0);
  pid_t child = fork();
  if (child == 0) {
    dup2(ends[1], STDERR_FILENO);
    signal(SIGABRT, [](int /*number*/) { _exit(1); });
    flags::VerifyRules = verifiesRules;
    function();
    _exit(0);
  }
  close(ends[1]);
  int status = 0;
  waitpid(child, &status, 0);
  std::string words(1000, '\0');
  words.resize(read(ends[0], words.data(), words.size()));
  close(ends[0]);
  REQUIRE((status == 0) == words.empty());
  return words;
}

std::string broken(const std::string& how) { return "Moka: fatal error: a rule of the VM is broken: " + how + "\n"; }

void lockBoth(LockRank outer, LockRank inner) {
  Mutex first(outer);
  Mutex second(inner);
  std::lock_guard firstLock(first);
  std::lock_guard secondLock(second);
}

void block() {
  Thread self;
  SafeScope safe(self);
}

void blockHolding(LockRank rank) {
  Mutex mutex(rank);
  std::lock_guard lock(mutex);
  block();
}

void blockInScope() {
  NoSafepointScope still;
  block();
}

template <typename... Arguments>
constexpr bool kCanListThreads = requires(Arguments... arguments) {
  threads::all(arguments...);
};

}  // namespace

TEST_CASE("mutexes must be taken in the order of their ranks", "[rules]") {
  CHECK(lastWordsOf([] { lockBoth(LockRank::Policy, LockRank::Leaf); }).empty());
  CHECK(lastWordsOf([] { lockBoth(LockRank::Leaf, LockRank::Policy); }) ==
        broken("a mutex of rank Policy is taken while one of rank Leaf is held"));
  CHECK(lastWordsOf([] { lockBoth(LockRank::Arena, LockRank::Arena); }) ==
        broken("a mutex of rank Arena is taken while one of rank Arena is held"));
}

TEST_CASE("only the thread list's mutex may be held at a safepoint", "[rules]") {
  CHECK(lastWordsOf([] { blockHolding(LockRank::ThreadList); }).empty());
  CHECK(lastWordsOf([] { blockHolding(LockRank::Hierarchy); }) ==
        broken("a safepoint may come while a mutex of rank Hierarchy is held"));
}

TEST_CASE("no safepoint may come inside a NoSafepointScope", "[rules]") {
  CHECK(lastWordsOf(blockInScope) == broken("a safepoint may come inside a NoSafepointScope"));
}

TEST_CASE("a released mutex and an ended scope forbid nothing", "[rules]") {
  CHECK(lastWordsOf([] {
          lockBoth(LockRank::Arena, LockRank::Leaf);
          lockBoth(LockRank::Policy, LockRank::Arena);
          { NoSafepointScope still; }
          block();
        }).empty());
}

TEST_CASE("without the flag no rule is checked", "[rules]") {
  CHECK(lastWordsOf(blockInScope, false).empty());
  CHECK(lastWordsOf([] { lockBoth(LockRank::Leaf, LockRank::Policy); }, false).empty());
}

TEST_CASE("what needs a stopped world compiles only with a StopTheWorld", "[rules]") {
  STATIC_REQUIRE(kCanListThreads<StopTheWorld&>);
  STATIC_REQUIRE(!kCanListThreads<>);
  STATIC_REQUIRE(!kCanListThreads<StopThreads&>);
  STATIC_REQUIRE(!std::is_default_constructible_v<WorldStopped>);
  STATIC_REQUIRE(!std::is_copy_constructible_v<WorldStopped>);
}
