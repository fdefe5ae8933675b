// The parser and the verifier without a VM, and the allocator behind metadata and code.
#include "runtime/base/range_allocator.h"
#include "runtime/bytecode/constant_pool.h"
#include "runtime/bytecode/descriptor.h"
#include "runtime/classfile/parser.h"
#include "runtime/classfile/verifier.h"
#include "tests/unit/catch.h"

namespace moka {
namespace {

using Data = std::vector<uint8_t>;

struct Answers final : ClassQuestions {
  std::optional<bool> isInterface(std::string_view /*name*/) override { return false; }
  std::optional<bool> isSubclass(std::string_view /*name*/, std::string_view /*superName*/) override {
    return subclass;
  }
  bool isInheritedProtected(std::string_view, std::string_view, std::string_view) override { return false; }

  std::optional<bool> subclass;
};

void put(Data& data, std::initializer_list<size_t> words) {
  for (size_t word : words) data.insert(data.end(), {static_cast<uint8_t>(word >> 8), static_cast<uint8_t>(word)});
}

// A class with one method, `static B A(A)`.
Data classWith(const Data& code, size_t maxLocals, const Data& stackMaps = {0, 0}) {
  Data data;
  put(data, {0xCAFE, 0xBABE, 0, 61, 8});
  for (std::string_view text : {"A", "java/lang/Object", "(LA;)LB;", "Code", "StackMapTable"}) {
    data.push_back(static_cast<uint8_t>(PoolTag::Utf8));
    put(data, {text.size()});
    data.insert(data.end(), text.begin(), text.end());
  }
  data.insert(data.end(), {7, 0, 1, 7, 0, 2});
  size_t length = 18 + code.size() + stackMaps.size();
  put(data, {0, 6, 7, 0, 0, 1, access::kStatic, 1, 3, 1, 4, length >> 16, length, 1, maxLocals, 0, code.size()});
  data.insert(data.end(), code.begin(), code.end());
  put(data, {0, 1, 5, stackMaps.size() >> 16, stackMaps.size()});
  data.insert(data.end(), stackMaps.begin(), stackMaps.end());
  put(data, {0});
  return data;
}

Verdict verdictOn(const Data& file, std::optional<bool> isSubclass) {
  Arena arena;
  Result<ParsedClass, ClassFileError> result = parseClassFile(arena.copy(file), arena, {});
  REQUIRE(result);
  const ParsedClass& parsed = result.value();
  Answers answers;
  answers.subclass = isSubclass;
  return verifyClass({"A", "java/lang/Object", {}, *parsed.pool, parsed.fields, parsed.methods}, answers);
}

constexpr uint8_t kNop = 0x00, kLoadArgument = 0x2a, kReturnReference = 0xb0;

TEST_CASE("the verdict follows the answers about classes", "[verifier]") {
  Data file = classWith({kLoadArgument, kReturnReference}, 1);
  CHECK(verdictOn(file, true));
  CHECK(verdictOn(file, false).error().message.starts_with("Bad return type"));
  CHECK(verdictOn(file, std::nullopt).error().kind == Rejection::Kind::Unanswered);
}

TEST_CASE("code that would take quadratic time is refused", "[verifier]") {
  constexpr size_t kFrames = 4000, kLocals = 60000;
  Data code(kFrames, kNop);
  code.insert(code.end(), {kLoadArgument, kReturnReference});
  Data maps;
  put(maps, {kFrames});
  maps.push_back(255);
  put(maps, {0, kLocals});
  maps.resize(maps.size() + kLocals + 2 + kFrames - 1);  // Zeroes: locals of type top, no stack, and same frames.
  CHECK(verdictOn(classWith(code, kLocals, maps), true).error().message.starts_with("Too complex"));
}

TEST_CASE("modified UTF-8 has one form for each character", "[parser]") {
  CHECK(isValidModifiedUtf8("a\xC0\x80\xC3\xA9\xED\xA0\x80", false));
  CHECK(isValidModifiedUtf8("\xC1\x81", true));
  for (std::string_view text : {"\xC1\x81", "\xE0\x80\x80", "\x80", "\xC3", "\xC3z", "\xF0\x9F\x98\x80"}) {
    CHECK_FALSE(isValidModifiedUtf8(text, false));
  }
}

TEST_CASE("free ranges join, and the best fit is taken", "[ranges]") {
  RangeAllocator ranges;
  ranges.give(100, 50);
  ranges.give(200, 20);
  CHECK(ranges.take(60) == 0);
  CHECK(ranges.take(10) == 200);
  ranges.give(150, 60);
  CHECK(ranges.take(120) == 100);
  CHECK(ranges.freeBytes() == 0);
}

}  // namespace
}  // namespace moka
