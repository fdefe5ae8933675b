// Which optional instructions the processor has. The frontend uses an intrinsic only if the IR ops or the leaves that
// it needs can run, and otherwise compiles the library's own Java code.
#pragma once

namespace moka::jit::processor {

// The ops PopCount, LeadingZeros and TrailingZeros.
bool canCountBits();
// The op Round.
bool canRound();
// The op Fma.
bool canFuseMultiplyAdd();
// The leaves of cipher_leaves.h, checksum_leaves.h and base64_leaves.h.
bool canRunCodecLeaves();
// The leaves compressSha1 and compressSha256.
bool canRunShaLeaves();
// The leaves that work on 256-bit vectors.
bool canRunWideLeaves();

}  // namespace moka::jit::processor
