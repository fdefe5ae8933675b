// Copying, comparing and searching arrays, and the arrays behind strings.
#include "jit/frontend/array_leaves.h"
#include "jit/frontend/intrinsics.h"
#include "jit/frontend/runtime_support.h"
#include "jit/opt/vm_layout.h"

namespace moka::jit {
namespace {

using Result = Intrinsic::Result;

bool expectArrays(Intrinsic& call) {
  if (!call.canTrap()) return false;
  for (Node* argument : call.arguments) {
    if (argument->type == Type::Ref) call.expectNonNull(argument);
  }
  return true;
}

template <auto kLeaf>
Result query(Intrinsic& call) {
  if (!expectArrays(call)) return std::nullopt;
  return call.callLeaf(leaf(kLeaf), Type::I32, kAliasImmutable);
}

// A leaf that finds a bad range has changed nothing, so the interpreter can run the method and throw.
template <auto kLeaf, Alias kWrites>
Result checked(Intrinsic& call) {
  if (!expectArrays(call)) return std::nullopt;
  Node* result = call.callLeaf(leaf(kLeaf), Type::I32, kWrites);
  call.expect({Cond::Ne, result, call.graph.i32(leaves::kOutOfBounds)});
  return result;
}

// Null stands for an absolute address here.
Result vectorizedMismatch(Intrinsic& call) {
  return call.callLeaf(leaf(leaves::vectorizedMismatch), Type::I32, kAliasImmutable);
}

Result indexOfLatin1(Intrinsic& call) {
  if (!expectArrays(call)) return std::nullopt;
  Builder& b = call.b;
  call.expect({Cond::BelowEq, call[1], loadLength(b, b.pin(call[0]))});
  call.expect({Cond::Below, b.binary(Op::Sub, call[3], 1), loadLength(b, b.pin(call[2]))});
  call.expect({Cond::Ge, call[4], call.graph.i32(0)});
  return call.callLeaf(leaf(leaves::indexOfLatin1), Type::I32, kAliasImmutable);
}

Result arraycopy(Intrinsic& call) {
  Alias writes = kAliasAny;
  for (Node* array : {call[0], call[2]}) {
    Class* klass = array->refType.klass;
    if (klass != nullptr && klass->isArray()) writes = arrayAlias(klass->elementType);
  }
  Node* copied = call.callLeaf(leaf(leaves::arraycopy), Type::I32, writes);
  Condition succeeded{Cond::Ne, copied, call.graph.i32(0)};
  if (!call.canTrap()) return call.orElseCall(nullptr, {call.b.continueIf(succeeded, 0.9F)});
  call.expect(succeeded);
  return nullptr;
}

Result clone(Intrinsic& call) {
  std::string_view named = call.namedClass();
  if (!named.starts_with('[')) return std::nullopt;
  BasicType element = basicTypeOf(named[1]);
  Node* original = call[0];
  Node* copy = call.newArray(loadClassOf(call.b, original), element, loadLength(call.b, original));
  copy->bits = 1;
  copy->refType = original->refType;
  call.b.callLeaf(leaf(leaves::copyWholeArray), Type::Void, {original, copy}, arrayAlias(element));
  return copy;
}

// A char in a byte[]. The library has checked the index, by means that the compiler cannot follow.
constexpr Access kCharInBytes{
    .type = MemoryType::U16, .scale = 2, .offset = Object::kElementsOffset, .alias = arrayAlias(BasicType::Byte)};

Result getChar(Intrinsic& call) { return call.b.load(kCharInBytes, call[0], call.b.pin(call[1])); }

Result putChar(Intrinsic& call) {
  call.b.store(kCharInBytes, call[0], call[1], call[2]);
  return nullptr;
}

constexpr Alias kBytes = arrayAlias(BasicType::Byte);
constexpr Alias kChars = arrayAlias(BasicType::Char);

constexpr Intrinsic::Row kRows[] = {
    {"java/lang/System", "arraycopy", "", arraycopy},
    {"java/lang/Object", "clone", "", clone},
    {"jdk/internal/util/ArraysSupport", "vectorizedMismatch", "", vectorizedMismatch},
    {"java/lang/StringLatin1", "equals", "([B[B)Z", query<leaves::bytesEqual>},
    {"java/lang/StringLatin1", "compareTo", "([B[B)I", query<leaves::compareLatin1>},
    {"java/lang/StringLatin1", "indexOf", "([BII)I", query<leaves::indexOfLatin1Char>},
    {"java/lang/StringLatin1", "indexOf", "([BI[BII)I", indexOfLatin1},
    {"java/lang/StringLatin1", "inflate", "([BI[CII)V", checked<leaves::inflate, kChars>},
    {"java/lang/StringLatin1", "inflate", "([BI[BII)V", checked<leaves::inflate, kBytes>},
    {"java/lang/StringUTF16", "compress", "([CI[BII)I", checked<leaves::compress, kBytes>},
    {"java/lang/StringUTF16", "compress", "([BI[BII)I", checked<leaves::compress, kBytes>},
    {"java/lang/StringUTF16", "getChar", "([BI)C", getChar},
    {"java/lang/StringUTF16", "putChar", "([BII)V", putChar},
    {"java/lang/StringCoding", "implEncodeISOArray", "([BI[BII)I", checked<leaves::encodeLatin1, kBytes>},
    {"java/lang/StringCoding", "implEncodeAsciiArray", "([CI[BII)I", checked<leaves::encodeAscii, kBytes>},
    {"sun/nio/cs/ISO_8859_1$Encoder", "implEncodeISOArray", "([CI[BII)I", checked<leaves::encodeLatin1, kBytes>},
    {"java/lang/StringCoding", "hasNegatives", "([BII)Z", checked<leaves::hasNegatives, kAliasImmutable>},
};

}  // namespace

std::span<const Intrinsic::Row> arrayIntrinsics() { return kRows; }

}  // namespace moka::jit
