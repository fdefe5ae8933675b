// Writing a file of the AOT cache while signals arrive, as they do under a native profiler.
#include "jit/aot/cache_file.h"

#include <sys/mman.h>
#include <sys/time.h>

#include <csignal>

#include "runtime/base/descriptor_owner.h"
#include "tests/unit/catch.h"

namespace moka::jit::aot {
namespace {

// While it exists, a frequent signal makes system calls fail with EINTR.
class Interruptions {
 public:
  Interruptions() {
    struct sigaction action {};
    action.sa_handler = [](int) {};
    sigaction(SIGALRM, &action, &previous_);
    setInterval(200);
  }
  ~Interruptions() {
    setInterval(0);
    signal(SIGALRM, SIG_IGN);  // Discards a pending one.
    sigaction(SIGALRM, &previous_, nullptr);
  }

 private:
  static void setInterval(suseconds_t micros) {
    itimerval timer = {{0, micros}, {0, micros}};
    setitimer(ITIMER_REAL, &timer, nullptr);
  }

  struct sigaction previous_ {};
};

TEST_CASE("a signal does not fail the writing of a cache file") {
  DescriptorOwner scratch(memfd_create("scratch", 0));
  DescriptorOwner file(memfd_create("cache", 0));
  std::vector<uint8_t> record = {1, 2, 3};
  Source source{{.key = 1}, scratch.get()};
  REQUIRE(writeRecords(source, record, {}));

  // Copies of one entry are not neighbours, so each takes a system call.
  constexpr size_t kCopies = 50'000;
  {
    Interruptions interruptions;
    REQUIRE(writeFile(file.get(), {}, std::vector(kCopies, source)));
  }
  std::vector<Entry> index = readIndex(file.get(), {}).value();
  REQUIRE(index.size() == kCopies);
  CHECK(readRecord({index.back(), file.get()}, 0) == record);
}

}  // namespace
}  // namespace moka::jit::aot
