#include <vector>

#include "runtime/object/handle.h"
#include "tests/unit/catch.h"

using namespace moka;

namespace {

constexpr int kSeveralBlocks = 2000;
Object* const kObject = reinterpret_cast<Object*>(8);

}  // namespace

TEST_CASE("handles that are cleared in any order all come back", "[handles]") {
  HandleArea area;
  area.push(kObject);
  Object** floor = area.top;
  std::vector<Handle> handles(kSeveralBlocks);
  for (Handle& handle : handles) handle = area.push(kObject);
  for (Handle handle : handles) {
    REQUIRE(area.contains(handle.slot()));
    *handle.slot() = nullptr;
    area.popCleared(floor);
  }
  CHECK(area.top == floor);
  CHECK(!area.contains(handles.front().slot()));
  CHECK(!area.contains(handles.back().slot()));
}

TEST_CASE("a cleared handle is reused only above the floor", "[handles]") {
  HandleArea area;
  Handle below = area.push(kObject);
  Object** floor = area.top;
  Handle above = area.push(kObject);
  area.push(kObject);
  *below.slot() = nullptr;
  CHECK(area.findClearedNearTop(floor) == nullptr);
  *above.slot() = nullptr;
  CHECK(area.findClearedNearTop(floor) == above.slot());
}
