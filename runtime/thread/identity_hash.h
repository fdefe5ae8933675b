// The identity hash, which is drawn on first use and kept in the mark word.
#pragma once

#include "runtime/object/object.h"
#include "runtime/thread/thread.h"

namespace moka {

// The multiplier that turns the mark word's 25 bits into a 31-bit identity hash. It is odd, so different bits give
// different hashes. Spreading matters because programs rely on collisions being rare: javac infers a wrong type if an
// identity hash equals the small hash of a name. The multiplier is 1 if -XX:hashCode asks for particular values.
int32_t hashSpread();

// Draws the bits that a mark word stores for a new hash. `count` is the state of the generator.
uint32_t drawHashBits(uint32_t& count);

// Returns the object's identity hash, and assigns one if it has none. Never reaches a safepoint.
int32_t identityHash(Thread& self, Object* object);

}  // namespace moka
