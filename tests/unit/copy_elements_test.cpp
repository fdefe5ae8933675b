#include <catch2/catch.hpp>
#include <cstring>
#include <numeric>
#include <vector>

#include "runtime/object/heap.h"

namespace moka {
namespace {

TEST_CASE("copyElements does what memmove does, at every length and overlap", "[heap]") {
  constexpr size_t kFrom = 400;
  std::vector<uint16_t> original(1600);
  std::iota(original.begin(), original.end(), 1);
  size_t wrongCopies = 0;
  for (size_t length = 0; length <= 700; length++) {
    for (size_t to : {0, 143, 272, 368, 399, 400, 401, 403, 432, 527, 899}) {
      std::vector<uint16_t> expected = original;
      std::vector<uint16_t> actual = original;
      std::memmove(&expected[to], &expected[kFrom], 2 * length);
      heap::copyElements(&actual[to], &actual[kFrom], 2 * length);
      wrongCopies += expected != actual;
    }
  }
  CHECK(wrongCopies == 0);
}

}  // namespace
}  // namespace moka
