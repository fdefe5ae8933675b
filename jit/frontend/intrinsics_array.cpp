// Intrinsics that compare, search and convert arrays, including those behind strings.
#include "jit/frontend/intrinsics.h"
#include "jit/frontend/runtime_support.h"
#include "jit/leaves/array_leaves.h"
#include "jit/opt/vm_layout.h"
#include "runtime/object/well_known.h"

namespace moka::jit {
namespace {

using Expansion = Intrinsic::Expansion;

// Adds a null check for each reference argument. Returns false if the call may no longer trap.
bool expectArrays(Intrinsic& call) {
  if (!call.canTrap()) return false;
  for (Node* argument : call.arguments) {
    if (argument->type == Type::Ref) call.expectNonNull(argument);
  }
  return true;
}

// Calls a leaf that only reads its arrays.
template <auto kLeaf>
Expansion query(Intrinsic& call) {
  if (!expectArrays(call)) return std::nullopt;
  return call.callLeaf(leaf(kLeaf), Type::I32, kAliasImmutable);
}

// Calls a leaf that checks its own ranges. If one is bad the leaf has changed nothing, so the code traps and the
// interpreter runs the method, which throws.
template <auto kLeaf, Alias kWrites>
Expansion checked(Intrinsic& call) {
  if (!expectArrays(call)) return std::nullopt;
  Node* result = call.callLeaf(leaf(kLeaf), Type::I32, kWrites);
  call.expect({Cond::Ne, result, call.graph.i32(leaves::kOutOfBounds)});
  return result;
}

// There are no null checks here, because a null base makes its offset an absolute address.
Expansion vectorizedMismatch(Intrinsic& call) {
  return call.callLeaf(leaf(leaves::vectorizedMismatch), Type::I32, kAliasImmutable);
}

template <typename Char>
Node* lengthIn(Builder& b, Node* bytes) {
  return b.binary(Op::UShr, loadLength(b, b.pin(bytes)), sizeof(Char) / 2);
}

template <typename Char, typename PatternChar>
Expansion indexOf(Intrinsic& call) {
  if (!expectArrays(call)) return std::nullopt;
  Builder& b = call.b;
  call.expect({Cond::BelowEq, call[1], lengthIn<Char>(b, call[0])});
  call.expect({Cond::Below, b.binary(Op::Sub, call[3], 1), lengthIn<PatternChar>(b, call[2])});
  call.expect({Cond::Ge, call[4], call.graph.i32(0)});
  return call.callLeaf(leaf(leaves::indexOf<Char, PatternChar>), Type::I32, kAliasImmutable);
}

// Compares the first characters of two arrays, whose counts are the last two arguments.
template <typename Char, typename OtherChar>
Expansion compareChars(Intrinsic& call) {
  if (!expectArrays(call)) return std::nullopt;
  call.expect({Cond::BelowEq, call[2], lengthIn<Char>(call.b, call[0])});
  call.expect({Cond::BelowEq, call[3], lengthIn<OtherChar>(call.b, call[1])});
  return call.callLeaf(leaf(leaves::compareChars<Char, OtherChar>), Type::I32, kAliasImmutable);
}

template <typename Char>
Expansion indexOfChar(Intrinsic& call) {
  if (!expectArrays(call)) return std::nullopt;
  call.expect({Cond::BelowEq, call[3], lengthIn<Char>(call.b, call[0])});
  call.expect({Cond::BelowEq, call[2], call[3]});
  return call.callLeaf(leaf(sizeof(Char) == 1 ? leaves::indexOfLatin1Char : leaves::indexOfUtf16Char), Type::I32,
                       kAliasImmutable);
}

// The callers have checked the range, and each passes a constant for the type of the elements.
Expansion vectorizedHashCode(Intrinsic& call) {
  constexpr std::pair<int, leaves::HashElements> kByType[] = {{4, leaves::hashElements<uint8_t>},
                                                              {5, leaves::hashElements<uint16_t>},
                                                              {8, leaves::hashElements<int8_t>},
                                                              {9, leaves::hashElements<int16_t>},
                                                              {10, leaves::hashElements<int32_t>}};
  for (auto [type, function] : kByType) {
    if (call[4]->isConst(type))
      return call.b.callLeaf(leaf(function), Type::I32, {call[0], call[1], call[2], call[3]}, kAliasImmutable);
  }
  return std::nullopt;
}

// Arrays.hashCode. The newer libraries reach the same leaf through vectorizedHashCode.
template <typename Element>
Expansion hashOfArray(Intrinsic& call) {
  if (!expectArrays(call)) return std::nullopt;
  Node* length = loadLength(call.b, call.b.pin(call[0]));
  return call.b.callLeaf(leaf(leaves::hashElements<Element>), Type::I32,
                         {call[0], call.graph.i32(0), length, call.graph.i32(1)}, kAliasImmutable);
}

void copyChars(Intrinsic& call, std::initializer_list<Node*> arguments, BasicType written) {
  Node* result = call.b.callLeaf(leaf(leaves::copyChars), Type::I32, arguments, arrayAlias(written));
  call.expect({Cond::Ne, result, call.graph.i32(leaves::kOutOfBounds)});
}

Expansion getChars(Intrinsic& call) {
  if (!expectArrays(call)) return std::nullopt;
  copyChars(call, {call[0], call[1], call[3], call[4], call.b.binary(Op::Sub, call[2], call[1])}, BasicType::Char);
  return nullptr;
}

Expansion toBytes(Intrinsic& call) {
  if (!expectArrays(call)) return std::nullopt;
  call.expect({Cond::Below, call[2], call.graph.i32(INT32_MAX / 2)});
  Node* klass = call.graph.address(classes.primitiveArray(BasicType::Byte));
  Node* bytes = call.newUnclearedArray(klass, BasicType::Byte, call.b.binary(Op::Shl, call[2], 1));
  copyChars(call, {call[0], call[1], bytes, call.graph.i32(0), call[2]}, BasicType::Byte);
  return bytes;
}

// The access to a char in a byte[]. The library has checked the index in ways that the compiler cannot follow, so
// getChar() pins its load below that check.
constexpr Access kCharInBytes{
    .type = MemoryType::U16, .scale = 2, .offset = Object::kElementsOffset, .alias = arrayAlias(BasicType::Byte)};

Expansion getChar(Intrinsic& call) { return call.b.load(kCharInBytes, call[0], call.b.pin(call[1])); }

Expansion putChar(Intrinsic& call) {
  call.b.store(kCharInBytes, call[0], call[1], call[2]);
  return nullptr;
}

constexpr Alias kBytes = arrayAlias(BasicType::Byte);
constexpr Alias kChars = arrayAlias(BasicType::Char);

constexpr Intrinsic::Row kRows[] = {
    {"jdk/internal/util/ArraysSupport", "vectorizedMismatch", "", vectorizedMismatch},
    {"jdk/internal/util/ArraysSupport", "vectorizedHashCode", "", vectorizedHashCode},
    {"java/util/Arrays", "hashCode", "([B)I", hashOfArray<int8_t>},
    {"java/util/Arrays", "hashCode", "([C)I", hashOfArray<uint16_t>},
    {"java/util/Arrays", "hashCode", "([I)I", hashOfArray<int32_t>},
    {"java/lang/StringLatin1", "equals", "([B[B)Z", query<leaves::bytesEqual>},
    {"java/lang/StringLatin1", "hashCode", "([B)I", query<leaves::hashLatin1>},
    {"java/lang/StringLatin1", "compareTo", "([B[B)I", query<leaves::compareLatin1>},
    {"java/lang/StringLatin1", "compareTo", "([B[BII)I", compareChars<uint8_t, uint8_t>},
    {"java/lang/StringLatin1", "compareToUTF16Values", "([B[BII)I", compareChars<uint8_t, uint16_t>},
    {"java/lang/StringUTF16", "compareValues", "([B[BII)I", compareChars<uint16_t, uint16_t>},
    {"java/lang/StringLatin1", "indexOfChar", "([BIII)I", indexOfChar<uint8_t>},
    {"java/lang/StringLatin1", "indexOf", "([BI[BII)I", indexOf<uint8_t, uint8_t>},
    {"java/lang/StringUTF16", "indexOfUnsafe", "([BI[BII)I", indexOf<uint16_t, uint16_t>},
    {"java/lang/StringUTF16", "indexOfLatin1Unsafe", "([BI[BII)I", indexOf<uint16_t, uint8_t>},
    {"java/lang/StringUTF16", "indexOfChar", "([BIII)I", indexOfChar<uint16_t>},
    {"java/lang/StringUTF16", "compareTo", "([B[B)I", query<leaves::compareUtf16>},
    {"java/lang/StringUTF16", "getChars", "([BII[CI)V", getChars},
    {"java/lang/StringUTF16", "toBytes", "([CII)[B", toBytes},
    {"java/lang/StringLatin1", "inflate", "([BI[CII)V", checked<leaves::inflate, kChars>},
    {"java/lang/StringLatin1", "inflate", "([BI[BII)V", checked<leaves::inflate, kBytes>},
    // Where a character does not fit, some releases return 0 from these. Their callers only compare it with the length.
    {"java/lang/StringUTF16", "compress", "([CI[BII)I", checked<leaves::encodeLatin1, kBytes>},
    {"java/lang/StringUTF16", "compress", "([BI[BII)I", checked<leaves::encodeLatin1, kBytes>},
    {"java/lang/StringUTF16", "getChar", "([BI)C", getChar},
    {"java/lang/StringUTF16", "putChar", "([BII)V", putChar},
    {"java/lang/StringCoding", "implEncodeISOArray", "([BI[BII)I", checked<leaves::encodeLatin1, kBytes>},
    {"java/lang/StringCoding", "implEncodeAsciiArray", "([CI[BII)I", checked<leaves::encodeAscii, kBytes>},
    {"sun/nio/cs/ISO_8859_1$Encoder", "implEncodeISOArray", "([CI[BII)I", checked<leaves::encodeLatin1, kBytes>},
    {"java/lang/StringCoding", "hasNegatives", "([BII)Z", checked<leaves::hasNegatives, kAliasImmutable>},
    {"java/lang/StringCoding", "countPositives", "([BII)I", checked<leaves::countPositives, kAliasImmutable>},
};

}  // namespace

std::span<const Intrinsic::Row> arrayIntrinsics() { return kRows; }

}  // namespace moka::jit
