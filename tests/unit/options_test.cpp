#include "runtime/base/flags.h"
#include "runtime/base/log.h"
#include "tests/unit/catch.h"

namespace moka {

TEST_CASE("sizes take a suffix and refuse to overflow", "[flags]") {
  size_t size = 0;
  CHECK((flags::parseSize("4096", size) && size == 4096));
  CHECK((flags::parseSize("3G", size) && size == size_t{3} << 30));
  for (const char* text : {"", "m", "-1", "1.5g", "12x", "1mm", "9999999999t"}) CHECK(!flags::parseSize(text, size));
}

TEST_CASE("a flag is set only by a well-formed value", "[flags]") {
  flags::Int original = flags::MaxJavaStackTraceDepth;
  CHECK(flags::set("MaxJavaStackTraceDepth=7").kind == flags::Outcome::Ok);
  for (const char* setting : {"MaxJavaStackTraceDepth=-1", "MaxJavaStackTraceDepth=8x", "+MaxJavaStackTraceDepth",
                              "CITime", "CITime=true", "CompileThresholdScaling=nan"}) {
    CHECK(flags::set(setting).kind == flags::Outcome::Invalid);
  }
  CHECK(flags::MaxJavaStackTraceDepth == 7);
  CHECK(flags::set("+NoSuchFlag").message == "Unrecognized VM option 'NoSuchFlag'");
  flags::MaxJavaStackTraceDepth = original;
}

TEST_CASE("-Xlog selects tags by name, prefix and level", "[log]") {
  CHECK(log::configure("class*,class+init=off").empty());
  CHECK(log::enabled(log::Tag::ClassLoad));
  CHECK(!log::enabled(log::Tag::ClassInit));
  CHECK(!log::enabled(log::Tag::Gc));
  CHECK(log::configure("gc=loud") == "'loud' is not a log level");
  CHECK(log::configure("disable").empty());
  CHECK(!log::enabled(log::Tag::ClassLoad));
}

}  // namespace moka
