// The table of flags: parsing, and the ranges in its rows.
#include <string>
#include <vector>

#include "runtime/base/flag_options.h"
#include "runtime/base/flag_rules.h"
#include "runtime/base/flag_table.h"
#include "tests/unit/catch.h"
#include "tests/unit/flag_settings.h"

namespace moka {

TEST_CASE("sizes take a suffix and refuse to overflow", "[flags]") {
  CHECK(flags::parseSize("4096") == 4096U);
  CHECK(flags::parseSize("3G") == size_t{3} << 30);
  for (const char* text : {"", "m", "-1", "1.5g", "12x", "1mm", "9999999999t"}) CHECK(!flags::parseSize(text));
}

TEST_CASE("a flag is set only by a well-formed value", "[flags]") {
  FlagsRestorer restorer;
  CHECK(flags::set("MaxJavaStackTraceDepth=7"));
  for (const char* setting : {"MaxJavaStackTraceDepth=-1", "MaxJavaStackTraceDepth=8x", "+MaxJavaStackTraceDepth",
                              "CITime", "CITime=true", "CompileThresholdScaling=nan"}) {
    CHECK(flags::set(setting).error().message.starts_with("Improperly specified"));
  }
  CHECK(flags::MaxJavaStackTraceDepth == 7);
  CHECK(flags::set("+NoSuchFlag").error().message == "Unrecognized VM option 'NoSuchFlag'");
}

TEST_CASE("every flag with a range takes its bounds and refuses the values just outside", "[flags]") {
  FlagsRestorer restorer;
  int flagsWithRange = 0;
  for (const flags::Flag& flag : flags::all()) {
    const flags::Range& range = flag.range;
    INFO(flag.name);
    CHECK(range.contains(flag.byDefault));
    if (!range.isRestricted()) continue;
    flagsWithRange++;
    std::vector<int64_t> inside = {range.min};
    std::vector<int64_t> outside = {range.min - 1};
    if (range.allowsZero) inside.push_back(0);
    if (range.step != 1) outside.push_back(range.min + 1);
    if (range.max != flags::Range::kUnbounded) {
      inside.push_back(range.max);
      outside.insert(outside.end(), {range.max + 1, range.max + range.step});
    }
    // With a heap size given, no value in a range can lead to a heap that is too small or too large.
    auto start = [&](int64_t value) {
      return startWith({"MaxHeapSize=64m", std::string(flag.name) + "=" + std::to_string(value)});
    };
    for (int64_t value : inside) CHECK(start(value) == "accepted");
    for (int64_t value : outside) {
      CHECK(start(value).find(value < 0 ? "Improperly specified" : "it must be") != std::string::npos);
    }
  }
  CHECK(flagsWithRange > 0);
}

TEST_CASE("a range error states the range, and only a flag's last value counts", "[flags]") {
  FlagsRestorer restorer;
  CHECK(startWith({"UseAVX=4"}) == "Invalid UseAVX=4: it must be 0 to 3");
  CHECK(startWith({"TLABSize=1k"}) == "Invalid TLABSize=1024: it must be 0, or at least 2048");
  CHECK(startWith({"ReservedCodeCacheSize=9"}) == "Invalid ReservedCodeCacheSize=9: it must be between 2m and 2g");
  CHECK(startWith({"ThreadStackSize=9"}) == "Invalid thread stack size 9k: it must be between 136k and 1g");
  CHECK(startWith({"MaxRAM=1m"}) == "Too small maximum heap: it must be at least 2m");
  CHECK(startWith({"MaxRAMPercentage=100.5"}) != "accepted");
  CHECK(startWith({"NativeMemoryTracking=on"}) == "-XX:NativeMemoryTracking must be off, summary or detail");
  CHECK(startWith({"UseAVX=4", "UseAVX=0"}) == "accepted");
}

TEST_CASE("the stress flags imply VerifyRules", "[flags]") {
  FlagsRestorer restorer;
  for (const char* setting : {"StressGC=1m", "StressDeopt=100", "-UseTLAB"}) {
    REQUIRE(startWith({setting}) == "accepted");
    CHECK(flags::VerifyRules == (setting[0] == 'S'));
  }
}

}  // namespace moka

// The text of a flag is meant to last as long as the process, but these tests set flags again and again.
// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" [[gnu::visibility("default")]] const char* __lsan_default_suppressions() { return "leak:flags::set"; }
