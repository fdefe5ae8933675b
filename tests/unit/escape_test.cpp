// Escape analysis, by IR in and IR out.
#include "jit/opt/passes.h"
#include "tests/unit/expect_ir.h"

namespace moka::jit {
namespace {

void expectEscapeIR(std::string_view input, std::string_view output) {
  expectIR({removeAllocations, simplify, removeDeadCode}, input, output);
}

TEST_CASE("a locked object that does not escape lives on in frame states", "[escape]") {
  expectEscapeIR(R"(
    b0:
      v0 = Parameter i32 #0
      v1 = New ref class=P exact nonnull [ m@0 v0 | | ]
      Store v1 i32:0 v0 mem=i8+8 alias=17
      MonitorEnter v1 [ m@1 v1 | | v1 ]
      Guard ne v0 i32:0 trap=Unreached@2 [ m@2 v1 | | v1 ]
      v2 = Load i32 v1 i32:0 mem=i8+8 alias=17
      MonitorExit v1
      Return v2)",
                 R"(
    b0:
      v0 = Parameter i32 #0
      v1 = SignExtend8 i32 v0
      Guard ne v0 i32:0 trap=Unreached@2 [ m@2 virtual:0 | | virtual:0 elided=1 { virtual:0 class=P #-1 i32:1 null v1 mem=i8+8 } ]
      Return v1)");
}

constexpr std::string_view kEscapesOnOneSide = R"(
    b0:
      v0 = Parameter i32 #0
      v1 = New ref class=P exact nonnull [ m@0 v0 | | ]
      Store v1 i32:0 v0 mem=i32+8 alias=16
      Branch eq v0 i32:7 -> b1={} b2={}
    b1:
      Checkpoint [ m@1 v1 | | ]
      Call i64:2 v1 [ m^2 | | ]
      Return i32:0
    b2:
      v2 = Load i32 v1 i32:0 mem=i32+8 alias=16
      Return v2)";

std::string escapingWith(const char* probability, const char* rest) {
  std::string text(kEscapesOnOneSide);
  for (const char* share : {probability, rest}) text.replace(text.find("{}"), 2, share);
  return text;
}

TEST_CASE("an object is allocated only on the path where it escapes", "[escape]") {
  expectEscapeIR(escapingWith("0.1", "0.9"), R"(
    b0:
      v0 = Parameter i32 #0
      Branch eq v0 i32:7 -> b1=0.1 b2=0.9
    b1:
      v1 = New ref class=P exact nonnull deoptimize [ m@1 virtual:0 | | { virtual:0 class=P #-1 i32:1 null v0 mem=i32+8 } ]
      Store v1 i32:0 v0 mem=i32+8 alias=16
      Call i64:2 v1 [ m^2 | | ]
      Return i32:0
    b2:
      Return v0)");
}

TEST_CASE("an object that nearly always escapes is left where it is", "[escape]") {
  CHECK(after({removeAllocations}, escapingWith("0.9", "0.1")).find("virtual") == std::string::npos);
}

TEST_CASE("an object that a loop replaces becomes phis of its fields", "[escape]") {
  expectEscapeIR(R"(
    b0:
      v0 = New ref class=P exact nonnull [ m@0 | | ]
      Jump -> b1
    b1( b0 b2 ):
      v1 = Phi ref v0 v4
      v2 = Load i32 v1 i32:0 mem=i32+8 alias=16
      Branch lt v2 i32:100 -> b2=0.9 b3=0.1
    b2:
      v3 = Add i32 v2 i32:3
      v4 = New ref class=P exact nonnull [ m@1 | | ]
      Store v4 i32:0 v3 mem=i32+8 alias=16
      Jump -> b1
    b3:
      Return v2)",
                 R"(
    b0:
      Jump -> b1
    b1( b0 b2 ):
      v0 = Phi i32 i32:0 v1
      Branch lt v0 i32:100 -> b2=0.9 b3=0.1
    b2:
      v1 = Add i32 v0 i32:3
      Jump -> b1
    b3:
      Return v0)");
}

TEST_CASE("an object with two live names keeps its address, on the stack", "[escape]") {
  std::string output = after({removeAllocations}, R"(
    b0:
      v0 = Parameter i32 #0
      v1 = New ref class=P exact nonnull [ m@0 | | ]
      Branch lt v0 i32:0 -> b1=0.5 b2=0.5
    b1:
      Jump -> b3
    b2:
      Jump -> b3
    b3( b1 b2 ):
      v2 = Phi ref v1 null
      v3 = Compare i32 eq v1 v2
      Return v3)");
  CHECK(output.find("New ref stack=0+16") != std::string::npos);
}

TEST_CASE("a short loop over a new array is unrolled, and the array goes", "[escape]") {
  expectEscapeIR(R"(
    b0:
      v0 = Parameter i32 #0
      v1 = NewArray ref i64:65 i32:2 mem=i32+0 class=A exact nonnull [ m@0 | | ]
      Jump -> b1
    b1( b0 b2 ):
      v2 = Phi i32 i32:0 v3
      Branch lt v2 i32:2 -> b2=0.7 b3=0.3
    b2:
      Store v1 v2 v0 mem=i32+16 scale=4 alias=7
      v3 = Add i32 v2 i32:1
      Jump -> b1
    b3:
      v4 = Load i32 v1 i32:1 mem=i32+16 scale=4 alias=7
      Return v4)",
                 R"(
    b0:
      v0 = Parameter i32 #0
      Return v0)");
}

TEST_CASE("only an argument that its callee borrows goes on the stack", "[escape]") {
  expectEscapeIR(R"(
    b0:
      v0 = New ref class=P exact nonnull [ m@0 | | ]
      v1 = New ref class=P exact nonnull [ m@1 | | ]
      Call i64:2 v0 [ m^2 | | ]
      Call i64:1 v1 [ m^3 | | ]
      Return)",
                 R"(
    b0:
      v0 = New ref class=P exact nonnull [ m@0 | | ]
      v1 = New ref stack=0+16 class=P exact nonnull [ m@1 | | ]
      Call i64:2 v0 [ m^2 | | ]
      Call i64:1 v1 [ m^3 | | ]
      Return)");
}

}  // namespace
}  // namespace moka::jit
