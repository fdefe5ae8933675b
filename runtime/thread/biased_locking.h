// Biased locking: a lock that only one thread takes needs no atomic instruction.
//
// The first thread to lock an object that has no hash writes its ticket into the mark word, where it stays. From then
// on that thread locks and unlocks only by pushing and popping a biased entry on its lock stack.
//
// Another thread, or a request for the hash, revokes the bias: the object gets a hash, so it is never biased again, and
// its entries become those of a fast lock. The owner does not stop for that. Instead the two shake hands:
//
//   the owner:    pushes or pops, and then reads isDisturbed. If that is set, it settles.
//   the revoker:  sets isDisturbed, has the kernel fence all threads, and then reads the owner's lock stack.
//
// So either the revoker sees the push or pop, or the owner sees the flag, and finds out under the revoker's mutex what
// has happened. Nothing here reaches a safepoint.
//
// Invariant: biased entries do not move, and a lock stack does not grow while its thread has a ticket.
#pragma once

#include "runtime/thread/lock_stack.h"

namespace moka::biased_locking {

// After this many revocations, no further instance of a class is biased.
inline constexpr uint8_t kMostRevocations = 20;

// Locks the object if it is biased to this thread, or can become so. Otherwise it returns false.
bool tryEnter(LockStack& stack, Object* object);
// Pops the top entry, which must have been biased. Returns false if it no longer is, and is still on the stack.
bool tryExit(LockStack& stack);

// The ends of those two for a thread that has pushed or popped, and then found itself disturbed.
bool settleEnter(LockStack& stack);
bool settleExit(LockStack& stack);

// Takes the bias off the object, if it has one.
void revoke(LockStack& own, Object* object);
// Revokes the bias of each lock on the calling thread's stack, so that its entries can move.
void revokeHeld(LockStack& stack);
// The same, and the thread never takes a bias again.
void retire(LockStack& stack);

}  // namespace moka::biased_locking
