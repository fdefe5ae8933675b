// Leaves for AES and GHASH. They need processor::canRunCodecLeaves(). The library has checked every range.
#pragma once

#include "runtime/object/object.h"

namespace moka::jit::leaves {

// These encrypt or decrypt one block. `aes` is the library's AESCrypt object, which holds the round keys.
void encryptBlock(Object* aes, Object* in, int32_t from, Object* out, int32_t to);
void decryptBlock(Object* aes, Object* in, int32_t from, Object* out, int32_t to);

// These take a CipherBlockChaining or a CounterMode. They return the length, or kNotAes if it wraps another cipher.
inline constexpr int32_t kNotAes = -1;
int32_t encryptChained(Object* mode, Object* in, int32_t from, int32_t length, Object* out, int32_t to);
int32_t decryptChained(Object* mode, Object* in, int32_t from, int32_t length, Object* out, int32_t to);
int32_t cryptWithCounter(Object* mode, Object* in, int32_t from, int32_t length, Object* out, int32_t to);

// Adds 16-byte blocks to the GHASH of GCM. `state` and `key` are arrays of two longs.
void galoisHash(Object* data, int32_t from, int32_t blocks, Object* state, Object* key);

}  // namespace moka::jit::leaves
