// The class-file parser, the verifier, and the liveness analysis, which must accept whatever the verifier does.
#include <sys/mman.h>

#include <algorithm>
#include <cstring>
#include <random>
#include <vector>

#include "runtime/base/check.h"
#include "runtime/bytecode/constant_pool.h"
#include "runtime/bytecode/slot_liveness.h"
#include "runtime/classfile/parser.h"
#include "runtime/classfile/verifier.h"
#include "runtime/object/class_version.h"

extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t maxSize);

namespace moka {
namespace {

constexpr size_t kMaxFileSize = size_t{1} << 20;
constexpr size_t kGuardSize = size_t{1} << 20;
constexpr int kMaxSlotsToAnalyse = 1024;  // More only make each run slow.

struct Answers final : ClassQuestions {
  Answers(std::optional<bool> interface, std::optional<bool> subclass) : interface(interface), subclass(subclass) {}

  std::optional<bool> isInterface(std::string_view /*name*/) override { return interface; }
  std::optional<bool> isSubclass(std::string_view /*name*/, std::string_view /*superName*/) override {
    return subclass;
  }
  bool isInheritedProtected(std::string_view, std::string_view, std::string_view) override { return subclass != true; }

  std::optional<bool> interface;
  std::optional<bool> subclass;
};

// The parser needs low memory, which AddressSanitizer does not watch. So the copy ends where reading faults.
Bytes guardedCopy(const uint8_t* data, size_t size) {
  static uint8_t* guard = [] {
    auto* start = static_cast<uint8_t*>(reserveLowMemory(kMaxFileSize + kGuardSize, false));
    MOKA_CHECK(start != nullptr && mprotect(start + kMaxFileSize, kGuardSize, PROT_NONE) == 0);
    return start + kMaxFileSize;
  }();
  size = std::min(size, kMaxFileSize);
  std::copy_n(data, size, guard - size);
  return {guard - size, size};
}

bool isAccepted(const ParsedClass& parsed, Answers answers) {
  const ConstantPool& pool = *parsed.pool;
  VerifierInput input{pool.text(pool.thisIndex), pool.text(parsed.superIndex), {}, pool, parsed.fields, parsed.methods};
  for (int index : parsed.interfaceIndices) input.interfaceNames.push_back(pool.text(index));
  Verdict verdict = verifyClass(input, answers);
  MOKA_CHECK(verdict || verdict.error().kind == Rejection::Kind::Unanswered || !verdict.error().message.empty());
  return static_cast<bool>(verdict);
}

void check(Bytes file) {
  Arena arena;
  // As for a class on the boot class path, and for one that -Xverify:none lets through.
  ParseOptions lenient{.isBoot = true, .isVerified = false, .isPrivileged = true, .allowsPreview = true};
  static_cast<void>(parseClassFile(file, arena, lenient));
  Result<ParsedClass, ClassFileError> result = parseClassFile(file, arena, {});
  if (!result || result.value().superIndex == 0) return;
  const ParsedClass& parsed = result.value();

  bool isVerified = isAccepted(parsed, {false, true});
  isVerified |= isAccepted(parsed, {true, false});
  isVerified |= isAccepted(parsed, file.size() % 2 == 0 ? Answers(false, false) : Answers({}, {}));
  auto* holder = arena.make<Class>();
  auto* version = arena.make<ClassVersion>();
  version->pool = parsed.pool;
  for (Method& method : parsed.methods) {
    method.holder = holder;
    method.version = version;
    if (method.codeLength == 0 || method.maxLocals + method.maxStack > kMaxSlotsToAnalyse) continue;
    MOKA_CHECK(method.lineAt(method.codeLength - 1) >= -1);
    const SlotLiveness* liveness = method.tryLiveness();
    MOKA_CHECK(liveness != nullptr || !isVerified);
    delete liveness;
  }
}

// The parts that only the verifier reads.
std::vector<Bytes> verifiedParts(Bytes file) {
  constexpr size_t kLimitsBeforeCode = 8;
  Arena arena;
  Result<ParsedClass, ClassFileError> result = parseClassFile(file, arena, {});
  if (!result) return {};
  const ParsedClass& parsed = result.value();
  std::vector<Bytes> parts;
  for (const Method& method : parsed.methods) {
    if (method.codeLength == 0) continue;
    Bytes limits(method.code().data() - kLimitsBeforeCode, 4);
    Bytes maps = method.codeAttributes().find(*parsed.pool, "StackMapTable");
    parts.insert(parts.end(), {method.code(), method.code(), method.code(), maps, maps, method.handlerTable(), limits});
  }
  std::erase_if(parts, [](Bytes part) { return part.empty(); });
  return parts;
}

}  // namespace
}  // namespace moka

// Most changes to a whole file end in the parser. So three of four change a method in place, and keep all lengths.
extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t maxSize, unsigned seed) {
  std::minstd_rand random(seed);
  if (random() % 4 == 0) return LLVMFuzzerMutate(data, size, maxSize);
  moka::Bytes file = moka::guardedCopy(data, size);
  std::vector<moka::Bytes> parts = moka::verifiedParts(file);
  if (parts.empty()) return LLVMFuzzerMutate(data, size, maxSize);
  moka::Bytes part = parts[random() % parts.size()];
  uint8_t* start = data + (part.data() - file.data());
  if (random() % 2 == 0) {
    start[random() % part.size()] = static_cast<uint8_t>(random() >> 8);
  } else {
    LLVMFuzzerMutate(start, part.size(), part.size());
  }
  return size;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  moka::check(moka::guardedCopy(data, size));
  return 0;
}
