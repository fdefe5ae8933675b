// AES with the AES-NI instructions, and GHASH with carry-less multiplication.
#include "jit/leaves/cipher_leaves.h"

#include <immintrin.h>

#include "runtime/object/heap.h"
#include "runtime/object/well_known.h"

#define MOKA_USES_AES [[gnu::target("aes,pclmul,sse4.1")]]

namespace moka::jit::leaves {
namespace {

using Block = __m128i;
using Wide = unsigned __int128;

constexpr int kBlockSize = sizeof(Block);
constexpr int kLanes = 4;  // Independent blocks in flight, which hide a round's latency.

Block loadBlock(Object* bytes, int32_t at) {
  return _mm_loadu_si128(reinterpret_cast<Block*>(bytes->elements<char>() + at));
}
void storeBlock(Object* bytes, int32_t at, Block value) {
  _mm_storeu_si128(reinterpret_cast<Block*>(bytes->elements<char>() + at), value);
}

MOKA_USES_AES Block reversed(Block block) {
  return _mm_shuffle_epi8(block, _mm_set_epi8(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15));
}

// The round keys of an AESCrypt, in the form that the instructions take. The library keeps them as big-endian ints, and
// for decryption puts the last key first.
class RoundKeys {
 public:
  MOKA_USES_AES explicit RoundKeys(Object* aes) {
    static const int32_t kKeys = requiredOffset(aes->klass(), "K");
    Object* keys = heap::load(aes, kKeys);
    last_ = keys->length() / 4 - 1;
    for (int i = 0; i <= last_; i++) keys_[i] = _mm_shuffle_epi32(reversed(loadBlock(keys, i * kBlockSize)), 0x1B);
  }

  template <int kCount>
  MOKA_USES_AES void encrypt(Block (&blocks)[kCount]) const {
    for (Block& block : blocks) block ^= keys_[0];
    for (int i = 1; i < last_; i++) {
#pragma GCC unroll 4
      for (Block& block : blocks) block = _mm_aesenc_si128(block, keys_[i]);
    }
    for (Block& block : blocks) block = _mm_aesenclast_si128(block, keys_[last_]);
  }

  MOKA_USES_AES Block encrypt(Block block) const {
    Block blocks[] = {block};
    encrypt(blocks);
    return blocks[0];
  }

  MOKA_USES_AES Block decrypt(Block block) const {
    block ^= keys_[1];
    for (int i = 2; i <= last_; i++) block = _mm_aesdec_si128(block, keys_[i]);
    return _mm_aesdeclast_si128(block, keys_[0]);
  }

 private:
  Block keys_[15];
  int last_;
};

// The AESCrypt that a cipher mode wraps, or null if it wraps another cipher.
Object* aesOf(Object* mode) {
  static const int32_t kCipher = [klass = mode->klass()]() mutable {
    while (klass->super != classes.Object) klass = klass->super;
    return requiredOffset(klass, "embeddedCipher");
  }();
  Object* cipher = heap::load(mode, kCipher);
  return cipher->klass()->name == "com/sun/crypto/provider/AESCrypt" ? cipher : nullptr;
}

// The offset of a field of a cipher mode. The field is declared in the direct subclass of FeedbackCipher, of which the
// mode may be a subclass.
int32_t offsetIn(Object* mode, std::string_view field) {
  Class* klass = mode->klass();
  while (klass->depth > 2) klass = klass->super;
  return requiredOffset(klass, field);
}

template <bool kEncrypts>
MOKA_USES_AES int32_t chain(Object* mode, Object* in, int32_t from, int32_t length, Object* out, int32_t to) {
  Object* aes = aesOf(mode);
  if (aes == nullptr) return kNotAes;
  static const int32_t kPrevious = offsetIn(mode, "r");
  RoundKeys keys(aes);
  Block previous = loadBlock(heap::load(mode, kPrevious), 0);
  for (int32_t i = 0; i < length; i += kBlockSize) {
    Block input = loadBlock(in, from + i);
    Block output = kEncrypts ? keys.encrypt(input ^ previous) : keys.decrypt(input) ^ previous;
    storeBlock(out, to + i, output);
    previous = kEncrypts ? output : input;
  }
  storeBlock(heap::load(mode, kPrevious), 0, previous);
  return length;
}

Wide toWide(Block block) { return std::bit_cast<Wide>(block); }

// Multiplies in GHASH's finite field, where the highest bit is the constant term.
MOKA_USES_AES Wide galoisProduct(Block a, Block b) {
  Wide middle = toWide(_mm_clmulepi64_si128(a, b, 0x01) ^ _mm_clmulepi64_si128(a, b, 0x10));
  Wide low = toWide(_mm_clmulepi64_si128(a, b, 0x00)) ^ middle << 64;
  Wide high = toWide(_mm_clmulepi64_si128(a, b, 0x11)) ^ middle >> 64;
  high = high << 1 | low >> 127;
  low <<= 1;
  low ^= low << 127 ^ low << 126 ^ low << 121;
  return high ^ low ^ low >> 1 ^ low >> 2 ^ low >> 7;
}

MOKA_USES_AES int32_t applyCounter(Object* mode, Object* in, int32_t from, int32_t length, Object* out, int32_t to) {
  Object* aes = aesOf(mode);
  if (aes == nullptr) return kNotAes;
  static const int32_t kCounter = offsetIn(mode, "counter");
  static const int32_t kPad = offsetIn(mode, "encryptedCounter");
  static const int32_t kUsed = offsetIn(mode, "used");
  RoundKeys keys(aes);
  Object* pad = heap::load(mode, kPad);
  int32_t& used = mode->at<int32_t>(kUsed);
  Wide counter = toWide(reversed(loadBlock(heap::load(mode, kCounter), 0)));
  for (int32_t i = 0; i < length;) {
    if (used < kBlockSize) {
      out->elements<uint8_t>()[to + i] = in->elements<uint8_t>()[from + i] ^ pad->elements<uint8_t>()[used++];
      i++;
    } else if (length - i < kLanes * kBlockSize) {
      storeBlock(pad, 0, keys.encrypt(reversed(std::bit_cast<Block>(counter++))));
      used = 0;
    } else {
      Block blocks[kLanes];
      for (Block& block : blocks) block = reversed(std::bit_cast<Block>(counter++));
      keys.encrypt(blocks);
      for (Block block : blocks) {
        storeBlock(out, to + i, loadBlock(in, from + i) ^ block);
        i += kBlockSize;
      }
    }
  }
  storeBlock(heap::load(mode, kCounter), 0, reversed(std::bit_cast<Block>(counter)));
  return length;
}

MOKA_USES_AES void hashBlocks(Object* data, int32_t from, int32_t blocks, Object* state, Object* key) {
  constexpr int kSwapHalves = 0x4E;
  Block factor = _mm_shuffle_epi32(loadBlock(key, 0), kSwapHalves);
  Block hash = _mm_shuffle_epi32(loadBlock(state, 0), kSwapHalves);
  for (int32_t i = 0; i < blocks; i++) {
    Wide product = galoisProduct(hash ^ reversed(loadBlock(data, from + i * kBlockSize)), factor);
    hash = _mm_set_epi64x(static_cast<int64_t>(product >> 64), static_cast<int64_t>(product));
  }
  storeBlock(state, 0, _mm_shuffle_epi32(hash, kSwapHalves));
}

}  // namespace

void encryptBlock(Object* aes, Object* in, int32_t from, Object* out, int32_t to) {
  storeBlock(out, to, RoundKeys(aes).encrypt(loadBlock(in, from)));
}

void decryptBlock(Object* aes, Object* in, int32_t from, Object* out, int32_t to) {
  storeBlock(out, to, RoundKeys(aes).decrypt(loadBlock(in, from)));
}

int32_t encryptChained(Object* mode, Object* in, int32_t from, int32_t length, Object* out, int32_t to) {
  return chain<true>(mode, in, from, length, out, to);
}

int32_t decryptChained(Object* mode, Object* in, int32_t from, int32_t length, Object* out, int32_t to) {
  return chain<false>(mode, in, from, length, out, to);
}

int32_t cryptWithCounter(Object* mode, Object* in, int32_t from, int32_t length, Object* out, int32_t to) {
  return applyCounter(mode, in, from, length, out, to);
}

void galoisHash(Object* data, int32_t from, int32_t blocks, Object* state, Object* key) {
  hashBlocks(data, from, blocks, state, key);
}

}  // namespace moka::jit::leaves
