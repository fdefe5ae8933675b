// Intrinsics for big numbers, ciphers, digests, checksums and Base64. They need no checks, because the library checks
// the arguments before it calls these methods.
#include "jit/frontend/intrinsics.h"
#include "jit/frontend/runtime_support.h"
#include "jit/leaves/base64_leaves.h"
#include "jit/leaves/big_integer_leaves.h"
#include "jit/leaves/checksum_leaves.h"
#include "jit/leaves/cipher_leaves.h"
#include "jit/leaves/digest_leaves.h"
#include "jit/leaves/native_memory.h"
#include "jit/leaves/processor.h"
#include "jit/opt/vm_layout.h"
#include "runtime/object/well_known.h"

namespace moka::jit {
namespace {

using Expansion = Intrinsic::Expansion;

constexpr Alias kInts = arrayAlias(BasicType::Int);

// The product goes in the last argument, or in a new array if that is null or too short.
Expansion multiply(Intrinsic& call) {
  Builder& b = call.b;
  Node* length = b.binary(Op::Add, call[1], call[3]);
  Block* isNull = b.continueIf({Cond::Ne, call[4], call.graph.null()}, 0.5F);
  Block* isShort = b.isReachable() ? b.continueIf({Cond::Ge, loadLength(b, b.pin(call[4])), length}, 0.5F) : nullptr;
  Arrival given{b.block, call[4]};
  b.merge({{isNull}, {isShort}});
  Node* fresh =
      call.newUnclearedArray(call.graph.address(classes.primitiveArray(BasicType::Int)), BasicType::Int, length);
  Node* product = b.merge({given, {b.block, fresh}});
  b.callLeaf(leaf(leaves::multiply), Type::Void, {call[0], call[1], call[2], call[3], product}, kInts);
  return product;
}

Expansion square(Intrinsic& call) {
  call.b.callLeaf(leaf(leaves::multiply), Type::Void, {call[0], call[1], call[0], call[1], call[2]}, kInts);
  return call[2];
}

Expansion montgomeryMultiply(Intrinsic& call) {
  call.callLeaf(leaf(leaves::montgomeryMultiply), Type::Void, kInts);
  return call[5];
}

Expansion montgomerySquare(Intrinsic& call) {
  call.b.callLeaf(leaf(leaves::montgomeryMultiply), Type::Void, {call[0], call[0], call[1], call[2], call[3], call[4]},
                  kInts);
  return call[4];
}

template <auto kLeaf>
Expansion cipher(Intrinsic& call) {
  if (!processor::canRunCodecLeaves()) return std::nullopt;
  call.callLeaf(leaf(kLeaf), Type::Void, kAliasAny);
  return nullptr;
}

template <auto kLeaf>
Expansion cipherMode(Intrinsic& call) {
  if (!processor::canRunCodecLeaves()) return std::nullopt;
  Node* length = call.callLeaf(leaf(kLeaf), Type::I32, kAliasAny);
  return call.orElseCall(length, {call.b.continueIf({Cond::Ne, length, call.graph.i32(leaves::kNotAes)}, 0.9F)});
}

template <auto kLeaf>
Expansion digest(Intrinsic& call) {
  call.callLeaf(leaf(kLeaf), Type::Void, kInts);
  return nullptr;
}

template <auto kLeaf>
Expansion shaDigest(Intrinsic& call) {
  return processor::canRunShaLeaves() ? digest<kLeaf>(call) : std::nullopt;
}

Expansion sha512Digest(Intrinsic& call) {
  if (!processor::canRunWideLeaves()) return std::nullopt;
  call.callLeaf(leaf(leaves::compressSha512), Type::Void, arrayAlias(BasicType::Long));
  return nullptr;
}

template <auto kLeaf>
uint32_t checksumOfArray(uint32_t sum, Object* array, int32_t from, int32_t length) {
  return kLeaf(sum, array->elements<uint8_t>() + from, length);
}

template <auto kLeaf>
uint32_t checksumAtAddress(uint32_t sum, const uint8_t* address, int32_t from, int32_t length) {
  leaves::accessNativeMemory([&] { sum = kLeaf(sum, address + from, length); });
  return sum;
}

// The arguments are the sum so far, an array or an address, an offset, and a length or an end.
template <auto kLeaf, bool kTakesEnd>
Expansion checksum(Intrinsic& call) {
  if (!processor::canRunCodecLeaves()) return std::nullopt;
  Node* length = kTakesEnd ? call.b.binary(Op::Sub, call[3], call[2]) : call[3];
  const void* function = call[1]->type == Type::Ref ? leaf(checksumOfArray<kLeaf>) : leaf(checksumAtAddress<kLeaf>);
  return call.b.callLeaf(function, Type::I32, {call[0], call[1], call[2], length}, kAliasImmutable);
}

template <auto kLeaf>
Expansion base64(Intrinsic& call) {
  if (!processor::canRunCodecLeaves()) return std::nullopt;
  Type type = typeOf(call.method.returnType);
  Node* written = call.b.callLeaf(leaf(kLeaf), type, {call[1], call[2], call[3], call[4], call[5], call[6]},
                                  arrayAlias(BasicType::Byte));
  return type == Type::Void ? nullptr : written;
}

constexpr Intrinsic::Row kRows[] = {
    {"java/math/BigInteger", "implMultiplyToLen", "([II[II[I)[I", multiply},
    {"java/math/BigInteger", "implSquareToLen", "([II[II)[I", square},
    {"java/math/BigInteger", "implMontgomeryMultiply", "([I[I[IIJ[I)[I", montgomeryMultiply},
    {"java/math/BigInteger", "implMontgomerySquare", "([I[IIJ[I)[I", montgomerySquare},
    {"com/sun/crypto/provider/AESCrypt", "implEncryptBlock", "([BI[BI)V", cipher<leaves::encryptBlock>},
    {"com/sun/crypto/provider/AESCrypt", "implDecryptBlock", "([BI[BI)V", cipher<leaves::decryptBlock>},
    {"com/sun/crypto/provider/CipherBlockChaining", "implEncrypt", "([BII[BI)I", cipherMode<leaves::encryptChained>},
    {"com/sun/crypto/provider/CipherBlockChaining", "implDecrypt", "([BII[BI)I", cipherMode<leaves::decryptChained>},
    {"com/sun/crypto/provider/CounterMode", "implCrypt", "([BII[BI)I", cipherMode<leaves::cryptWithCounter>},
    {"com/sun/crypto/provider/GHASH", "processBlocks", "([BII[J[J)V", cipher<leaves::galoisHash>},
    {"sun/security/provider/MD5", "implCompress0", "([BI)V", digest<leaves::compressMd5>},
    {"sun/security/provider/SHA", "implCompress0", "([BI)V", shaDigest<leaves::compressSha1>},
    {"sun/security/provider/SHA2", "implCompress0", "([BI)V", shaDigest<leaves::compressSha256>},
    {"sun/security/provider/SHA5", "implCompress0", "([BI)V", sha512Digest},
    {"java/util/zip/CRC32", "update", "(II)I", Intrinsic::callPureNative},
    {"java/util/zip/Adler32", "update", "(II)I", Intrinsic::callPureNative},
    {"java/util/zip/CRC32", "updateBytes0", "(I[BII)I", checksum<leaves::crc32, false>},
    {"java/util/zip/CRC32", "updateByteBuffer0", "(IJII)I", checksum<leaves::crc32, false>},
    {"java/util/zip/CRC32C", "updateDirectByteBuffer", "(IJII)I", checksum<leaves::crc32c, true>},
    {"java/util/zip/Adler32", "updateByteBuffer", "(IJII)I", checksum<leaves::adler32, false>},
    {"java/util/zip/CRC32C", "updateBytes", "(I[BII)I", checksum<leaves::crc32c, true>},
    {"java/util/zip/Adler32", "updateBytes", "(I[BII)I", checksum<leaves::adler32, false>},
    {"java/util/Base64$Encoder", "encodeBlock", "([BII[BIZ)V", base64<leaves::encodeBase64>},
    {"java/util/Base64$Decoder", "decodeBlock", "([BII[BIZZ)I", base64<leaves::decodeBase64>},
};

}  // namespace

std::span<const Intrinsic::Row> numberIntrinsics() { return kRows; }

}  // namespace moka::jit
