#include "runtime/base/event.h"

#include <string>

#include "tests/unit/catch.h"

TEST_CASE("an event reaches each of its listeners, in the order of their coming", "[events]") {
  static moka::Event<std::string&> event;
  CHECK(!event.hasListeners());
  for (char letter : {'a', 'b', 'c'}) event.listen([letter](std::string& heard) { heard += letter; });
  std::string heard;
  event.announce(heard);
  CHECK(heard == "abc");
  CHECK(event.hasListeners());
}
