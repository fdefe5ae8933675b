// AES and GHASH with the processor's own instructions, which it must have. The library has checked every range.
#pragma once

#include "runtime/object/object.h"

namespace moka::jit::leaves {

// These take an AESCrypt.
void encryptBlock(Object* aes, Object* in, int32_t from, Object* out, int32_t to);
void decryptBlock(Object* aes, Object* in, int32_t from, Object* out, int32_t to);

// These take a CipherBlockChaining or a CounterMode. They return the length, or kNotAes if it wraps another cipher.
inline constexpr int32_t kNotAes = -1;
int32_t encryptChained(Object* mode, Object* in, int32_t from, int32_t length, Object* out, int32_t to);
int32_t decryptChained(Object* mode, Object* in, int32_t from, int32_t length, Object* out, int32_t to);
int32_t cryptWithCounter(Object* mode, Object* in, int32_t from, int32_t length, Object* out, int32_t to);

void galoisHash(Object* data, int32_t from, int32_t blocks, Object* state, Object* key);

}  // namespace moka::jit::leaves
