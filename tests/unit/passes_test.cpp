// Each pass, by IR in and IR out.
#include "jit/opt/passes.h"

#include "tests/unit/expect_ir.h"

namespace moka::jit {
namespace {

TEST_CASE("a branch on constants folds, and its phi with it", "[passes]") {
  expectIR({simplify, removeDeadCode}, R"(
    b0:
      v0 = Add i32 i32:2147483647 i32:1
      Branch lt v0 i32:0 -> b1=0.5 b2=0.5
    b1:
      Jump -> b3
    b2:
      Jump -> b3
    b3( b1 b2 ):
      v1 = Phi i32 i32:7 i32:8
      Return v1)",
           R"(
    b0:
      Return i32:7)");
}

TEST_CASE("a comparison of floats keeps its outcome for NaN", "[passes]") {
  expectIR({simplify, removeDeadCode}, R"(
    b0:
      v0 = Parameter f64 #0
      v1 = Compare3 i32 v0 f64:1 #1
      v2 = Compare i32 ge v1 i32:0
      Return v2)",
           R"(
    b0:
      v0 = Parameter f64 #0
      v1 = Compare i32 aboveeq v0 f64:1
      Return v1)");
}

TEST_CASE("a guard goes if an earlier one implies it", "[passes]") {
  expectIR({numberValues}, R"(
    b0:
      v0 = Parameter i32 #0
      Guard below v0 i32:10 trap=BoundsCheck@1 [ m@1 v0 | | ]
      Guard lt v0 i32:20 trap=Unreached@2 [ m@2 v0 | | ]
      Guard lt v0 i32:5 trap=Unreached@3 [ m@3 v0 | | ]
      Return)",
           R"(
    b0:
      v0 = Parameter i32 #0
      Guard below v0 i32:10 trap=BoundsCheck@1 [ m@1 v0 | | ]
      Guard lt v0 i32:5 trap=Unreached@3 [ m@3 v0 | | ]
      Return)");
}

TEST_CASE("a store reaches a load, unless another object may be the same", "[passes]") {
  expectIR({forwardLoads}, R"(
    b0:
      v0 = Parameter ref #0
      v1 = Parameter ref #1
      Store v0 i32:0 i32:5 mem=i32+8 alias=16
      v2 = Load i32 v0 i32:0 mem=i32+8 alias=16
      Store v1 i32:0 v2 mem=i32+8 alias=16
      v3 = Load i32 v0 i32:0 mem=i32+8 alias=16
      Return v3)",
           R"(
    b0:
      v0 = Parameter ref #0
      v1 = Parameter ref #1
      Store v0 i32:0 i32:5 mem=i32+8 alias=16
      Store v1 i32:0 i32:5 mem=i32+8 alias=16
      v2 = Load i32 v0 i32:0 mem=i32+8 alias=16
      Return v2)");
}

constexpr std::string_view kFillLoop = R"(
    b0:
      v0 = Parameter ref #0 nonnull
      v1 = Parameter i32 #1
      LoopEntry [ m@2 v0 v1 | | ]
      Jump -> b1
    b1( b0 b2 ):
      v2 = Phi i32 i32:0 v6
      Poll [ m@2 v0 v1 v2 | | ]
      Branch lt v2 v1 -> b2=0.9 b3=0.1
    b2:
      v3 = Load i32 v0 i32:0 mem=i32+8 alias=1
      v4 = Guard below v2 v3 trap=BoundsCheck@9 [ m@9 v0 v1 v2 | | ]
      v5 = Refine i32 v2 v4
      Store v0 v5 i32:1 mem=i32+16 scale=4 alias=7
      v6 = Add i32 v2 i32:1
      Jump -> b1
    b3:
      Return)";

TEST_CASE("a counted loop loses its bounds check, and its poll if it is short", "[passes]") {
  expectIR({hoistInvariants, predicateLoops, removePolls, removeDeadCode}, kFillLoop, R"(
    b0:
      v0 = Parameter ref #0 nonnull
      v1 = Parameter i32 #1
      LoopEntry [ m@2 v0 v1 | | ]
      v2 = Load i32 v0 i32:0 mem=i32+8 alias=1
      v3 = Convert i64 v1
      v4 = Add i64 v3 i64:-1
      v5 = Convert i64 v2
      Guard lt v4 v5 trap=Predicate@0 [ m@2 v0 v1 | | ]
      v6 = Convert i64 v1
      Guard le v6 i64:2396745 trap=LongLoop@0 [ m@2 v0 v1 | | ]
      Jump -> b1
    b1( b0 b2 ):
      v7 = Phi i32 i32:0 v10
      Branch lt v7 v1 -> b2=0.9 b3=0.1
    b2:
      v8 = Anchor #1
      v9 = Refine i32 v7 v8
      Store v0 v9 i32:1 mem=i32+16 scale=4 alias=7
      v10 = Add i32 v7 i32:1
      Jump -> b1
    b3:
      Return)");
}

TEST_CASE("a loop whose predicate has failed keeps its bounds check and its poll", "[passes]") {
  CHECK(after({hoistInvariants, predicateLoops, removePolls, removeDeadCode}, kFillLoop, true) ==
        after({hoistInvariants}, kFillLoop));
}

TEST_CASE("a branch on a phi of constants is bypassed", "[passes]") {
  expectIR({threadJumps, simplify}, R"(
    b0:
      v0 = Parameter i32 #0
      Branch lt v0 i32:3 -> b1=0.6 b2=0.4
    b1:
      Jump -> b3
    b2:
      Jump -> b3
    b3( b1 b2 ):
      v1 = Phi i32 i32:1 i32:0
      Branch eq v1 i32:0 -> b4=0.5 b5=0.5
    b4:
      Return i32:10
    b5:
      Return i32:20)",
           R"(
    b0:
      v0 = Parameter i32 #0
      Branch lt v0 i32:3 -> b1=0.6 b2=0.4
    b1:
      Return i32:20
    b2:
      Return i32:10)");
}

}  // namespace
}  // namespace moka::jit
