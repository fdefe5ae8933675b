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
    area.clear(handle.slot(), floor);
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
  area.clear(below.slot(), floor);
  CHECK(area.takeCleared(floor) == nullptr);
  area.clear(above.slot(), floor);
  CHECK(area.takeCleared(floor) == above.slot());
}

TEST_CASE("a handle that is cleared below the floor is not remembered", "[handles]") {
  HandleArea area;
  Handle below = area.push(kObject);
  area.clear(below.slot(), area.top);
  CHECK(area.takeCleared(area.bottom()) == nullptr);
}

TEST_CASE("a window of handles whose oldest is always cleared takes no more room", "[handles]") {
  HandleArea area;
  Object** floor = area.top;
  std::vector<Handle> window(kSeveralBlocks);
  for (Handle& handle : window) handle = area.push(kObject);
  for (Handle handle : window) {
    area.clear(handle.slot(), floor);
    Object** reused = handle.slot() == window.back().slot() ? area.push(kObject).slot() : area.takeCleared(floor);
    REQUIRE(reused == handle.slot());
    *reused = kObject;
  }
}

TEST_CASE("a cleared handle is not reused once it has been released", "[handles]") {
  HandleArea area;
  Object** floor = area.top;
  Handle first = area.push(kObject);
  area.push(kObject);
  area.clear(first.slot(), floor);
  area.top = floor;
  area.push(kObject);
  CHECK(area.takeCleared(floor) == nullptr);
}
