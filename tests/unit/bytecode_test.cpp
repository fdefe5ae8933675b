// Instructions, descriptors and slot liveness.
#include <string>
#include <vector>

#include "runtime/bytecode/bytecodes.h"
#include "runtime/bytecode/descriptor.h"
#include "runtime/bytecode/slot_liveness.h"
#include "tests/unit/catch.h"

namespace moka {
namespace {

using enum Bytecode;

struct Byte {
  Byte(Bytecode opcode) : value(static_cast<uint8_t>(opcode)) {}
  Byte(int operand) : value(static_cast<uint8_t>(operand)) {}
  uint8_t value;
};

std::vector<uint8_t> bytes(std::initializer_list<Byte> code) {
  std::vector<uint8_t> result;
  for (Byte byte : code) result.push_back(byte.value);
  return result;
}

constexpr int kLocals = 4;

std::unique_ptr<SlotLiveness> analyse(std::initializer_list<Byte> code, std::initializer_list<Byte> handlers = {}) {
  auto descriptorAt = [](const void* /*pool*/, uint16_t index) -> std::string_view {
    return index == 1 ? "(JLp/C;)[I" : "";
  };
  return SlotLiveness::compute({bytes(code), kLocals, 5, bytes(handlers), descriptorAt});
}

// One letter for each local and then each operand: a reference, a primitive, or dead.
std::string picture(SlotState state) {
  std::string text;
  for (int i = 0; i < kLocals; i++) text += state.isReference(i) ? 'R' : state.isLive(i) ? 'p' : '.';
  text += '|';
  for (int i = 0; i < state.stackDepth(); i++) text += state.isReference(kLocals + i) ? 'R' : 'p';
  return text;
}

TEST_CASE("an instruction decodes its wide and short forms", "[bytecode]") {
  std::vector<uint8_t> code = bytes({wide, iinc, 1, 2, 0xff, 0xfe, dstore_2, goto_, 0xff, 0xf9});
  Instruction increment(code, 0);
  CHECK(increment.opcode() == iinc);
  CHECK(increment.localIndex() == 258);
  CHECK(increment.increment() == -2);
  Instruction store(code, increment.nextBci());
  CHECK(store.localIndex() == 2);
  CHECK(store.localType() == BasicType::Double);
  CHECK(Instruction(code, 7).branchTarget() == 0);
  CHECK(nameOf(goto_) == "goto");
}

TEST_CASE("a switch is read past its padding, and refused if it is cut short", "[bytecode]") {
  std::vector<uint8_t> code =
      bytes({nop, tableswitch, 0, 0, 0, 0, 0, 9, 0, 0, 0, 5, 0, 0, 0, 6, 0, 0, 0, 1, 0, 0, 0, 2});
  Instruction table(code, 1);
  REQUIRE(table.isWellFormed());
  CHECK(table.nextBci() == 24);
  CHECK(table.defaultTarget() == 10);
  CHECK(table.caseCount() == 2);
  CHECK(table.caseKey(1) == 6);
  CHECK(table.caseTarget(1) == 3);
  CHECK_FALSE(Instruction(std::span(code).first(23), 1).isWellFormed());
}

TEST_CASE("a method descriptor yields its parts", "[descriptor]") {
  MethodDescriptor descriptor("(I[[JLp/a)b;D)Lp/C;");
  std::vector<std::string_view> parameters;
  for (std::string_view parameter : descriptor) parameters.push_back(parameter);
  CHECK(parameters == std::vector<std::string_view>{"I", "[[J", "Lp/a)b;", "D"});
  CHECK(descriptor.parameterSlots() == 5);
  CHECK(descriptor.returnDescriptor() == "Lp/C;");
  CHECK(externalMethodName("p/C", "run", "([ILp/D;)V") == "void p.C.run(int[], p.D)");
}

TEST_CASE("malformed descriptors and names are refused", "[descriptor]") {
  for (const char* text : {"", "V", "[", "[V", "L;", "Lp/C", "Lp//C;", "Lp.C;", "II", "Q"})
    CHECK_FALSE(isValidFieldDescriptor(text));
  for (const char* text : {"", "(", "()", "(V)V", "(I)VV", "I)V", "()[V"}) CHECK_FALSE(isValidMethodDescriptor(text));
  CHECK(isValidFieldDescriptor(std::string(255, '[') + "I"));
  CHECK_FALSE(isValidFieldDescriptor(std::string(256, '[') + "I"));
  CHECK(isValidMethodName("<init>"));
  CHECK_FALSE(isValidMethodName("<main>"));
  CHECK(isValidFieldName("<a>"));
  CHECK_FALSE(isValidClassName("p/"));
}

TEST_CASE("a local lives until its last read, and the stack follows calls and shuffles", "[liveness]") {
  auto liveness = analyse({lload_1, aload_0, dup_x2, invokestatic, 0, 1, astore_1, pop, aload_1, areturn});
  CHECK(picture(liveness->at(0)) == "Rpp.|");
  CHECK(picture(liveness->at(3)) == "....|RppR");
  CHECK(picture(liveness->at(6)) == "....|RR");
  CHECK(picture(liveness->at(7)) == ".R..|R");
}

TEST_CASE("back edges and handlers keep locals alive", "[liveness]") {
  auto liveness =
      analyse({aload_0, pop, iinc, 1, 1, goto_, 0xff, 0xfb, pop, aload_3, athrow, nop}, {0, 2, 0, 5, 0, 8, 0, 0});
  CHECK(picture(liveness->at(5)) == "Rp.R|");
  CHECK(picture(liveness->at(8)) == "...R|R");
  CHECK_FALSE(liveness->isReachable(11));
}

TEST_CASE("in a subroutine, a local is what its caller makes of it", "[liveness]") {
  auto liveness = analyse({aconst_null, astore_1, jsr, 0, 12, aload_1, pop, iconst_0, istore_1,  //
                           jsr, 0, 5, iload_1, ireturn, astore_2, nop, ret, 2});
  CHECK(picture(liveness->at(14, [](int slot) { return slot == kLocals ? 5 : -1; })) == ".R..|p");
  CHECK(picture(liveness->at(15, [](int slot) { return slot == 2 ? 5 : -1; })) == ".Rp.|");
  CHECK(picture(liveness->at(15, [](int slot) { return slot == 2 ? 12 : -1; })) == ".pp.|");
}

TEST_CASE("malformed code has no liveness", "[liveness]") {
  CHECK(analyse({pop, return_}) == nullptr);
  CHECK(analyse({nop}) == nullptr);
  CHECK(analyse({goto_, 0, 1}) == nullptr);
  CHECK(analyse({lload_3, lreturn}) == nullptr);
  CHECK(analyse({iconst_0, goto_, 0xff, 0xff}) == nullptr);
  CHECK(analyse({getstatic, 0, 1, return_}) == nullptr);
  CHECK(analyse({ret, 0}) == nullptr);
}

}  // namespace
}  // namespace moka
