#include "gc/heap_sizing.h"

#include "tests/unit/catch.h"
#include "tests/unit/flag_settings.h"

namespace moka::gc {
namespace {

// Returns the size of eden in MB, after some seconds with one pause in each.
size_t edenAfter(HeapSizing& sizing, int seconds, int64_t pauseMillis) {
  for (int second = 0; second < seconds; second++) {
    sizing.afterYoung(pauseMillis * 1'000'000, 1'000'000'000);
    sizing.fitEden(0, 0);
  }
  return sizing.eden() / kMegabyte;
}

}  // namespace

TEST_CASE("eden grows in a burst of work, and shrinks after it", "[heap]") {
  FlagsRestorer restorer;
  REQUIRE(startWith({"InitialHeapSize=1g", "MaxHeapSize=2g"}) == "accepted");
  HeapSizing sizing;
  CHECK(edenAfter(sizing, 3, 300) == 64);
  CHECK(edenAfter(sizing, 100, 10) == 64);  // 1% is too little to grow, and too much to shrink.
  CHECK(edenAfter(sizing, 9, 0) == 64);
  CHECK(edenAfter(sizing, 1, 0) == 32);
  CHECK(edenAfter(sizing, 100, 0) == 8);
}

TEST_CASE("an eden that a flag has sized never shrinks", "[heap]") {
  FlagsRestorer restorer;
  REQUIRE(startWith({"InitialHeapSize=600m", "MaxHeapSize=2g", GENERATE("NewSize=96m", "NewRatio=5")}) == "accepted");
  HeapSizing sizing;
  size_t first = edenAfter(sizing, 1, 0);
  CHECK(first >= 64);
  CHECK(edenAfter(sizing, 100, 0) == first);
}

}  // namespace moka::gc
