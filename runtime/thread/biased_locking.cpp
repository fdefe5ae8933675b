#include "runtime/thread/biased_locking.h"

#include <algorithm>
#include <array>

#include "runtime/base/membarrier.h"
#include "runtime/base/mutex.h"
#include "runtime/object/class.h"
#include "runtime/thread/identity_hash.h"

namespace moka::biased_locking {
namespace {

// Held to revoke, to settle, and to take or return a ticket.
Mutex mutex{LockRank::Leaf};
// The thread that has each ticket, or null. One that takes a used ticket inherits its objects, none of which is locked.
std::array<LockStack*, mark::kTicketCount> owners;
uint32_t nextTicket = 0;
uint32_t hashCount = 0;

LockStack*& ownerOf(uint32_t word) { return owners[(word >> mark::kHashShift) - mark::kFirstTicket]; }
uintptr_t biasedEntry(Object* object) { return reinterpret_cast<uintptr_t>(object) | LockStack::kBiased; }
bool isBiasedTo(const LockStack& stack, uint32_t word) { return (word & mark::kBiasMask) == stack.bias; }

// Gives the thread the next ticket in turn, or retires it if that one is in use.
bool takeTicket(LockStack& stack) {
  static const bool kCanRevoke = membarrier::isSupported();
  if (stack.disturbancesLeft <= 0 || !kCanRevoke) return false;
  std::lock_guard lock(mutex);
  uint32_t ticket = nextTicket++ % mark::kTicketCount;
  if (owners[ticket] != nullptr) {
    stack.disturbancesLeft = 0;
    return false;
  }
  owners[ticket] = &stack;
  stack.bias = (mark::kFirstTicket + ticket) << mark::kHashShift | mark::kFastLocked;
  return true;
}

// Replaces the bias by a hash, and the owner's entries by those of a fast lock. The mutex must be held.
void unbias(LockStack* owner, Object* object) {
  std::vector<uintptr_t*> held;
  if (owner != nullptr) {
    for (uintptr_t& entry : std::span(owner->bottom(), std::atomic_ref(owner->top).load())) {
      if (std::atomic_ref(entry).load() == biasedEntry(object)) held.push_back(&entry);
    }
  }
  // The mark changes first, because an owner that finds its entry changed goes on to unlock the mark.
  object->mark = (object->mark & ~mark::kBiasMask) | drawHashBits(hashCount) << mark::kHashShift |
                 (held.empty() ? mark::kUnlocked : mark::kFastLocked);
  for (uintptr_t* entry : held) {
    std::atomic_ref(*entry).store(reinterpret_cast<uintptr_t>(object) | (entry == held[0] ? 0 : LockStack::kRecursive));
  }
}

void unbiasHeld(LockStack& stack) {
  for (uintptr_t& entry : stack.entries()) {
    if (LockStack::isBiased(entry)) unbias(&stack, LockStack::objectOf(entry));
  }
}

void returnTicket(LockStack& stack) {
  unbiasHeld(stack);
  ownerOf(std::exchange(stack.bias, LockStack::kNoBias)) = nullptr;
}

// An owner that has not settled since the last revocation needs no second fence.
void disturb(LockStack& owner) {
  if (owner.isDisturbed.exchange(true)) return;
  MOKA_CHECK(membarrier::enable());
  membarrier::fenceAllThreads();
}

// A thread that is disturbed again and again pays more for its biases than they save.
void endDisturbance(LockStack& stack) {
  stack.isDisturbed = false;
  if (--stack.disturbancesLeft == 0) returnTicket(stack);
}

// Reads the flag after a push or pop. The revoker's fence makes up for the one that is missing here.
bool isDisturbed(const LockStack& stack) {
  std::atomic_signal_fence(std::memory_order_seq_cst);
  return stack.isDisturbed.load(std::memory_order_acquire);
}

bool tryToBias(LockStack& stack, Object* object, uint32_t word) {
  return (word & mark::kBiasMask) == 0 && object->klass()->revokedBiases < kMostRevocations &&
         (stack.bias != LockStack::kNoBias || takeTicket(stack)) &&
         object->mark.compare_exchange_strong(word, word | stack.bias);
}

}  // namespace

bool tryEnter(LockStack& stack, Object* object) {
  uint32_t word = object->mark.load(std::memory_order_relaxed);
  if (stack.top == stack.end || !(isBiasedTo(stack, word) || tryToBias(stack, object, word))) return false;
  stack.push(biasedEntry(object));
  return !isDisturbed(stack) || settleEnter(stack);
}

bool tryExit(LockStack& stack) {
  std::atomic_ref(stack.top).store(stack.top - 1, std::memory_order_release);
  return !isDisturbed(stack) || settleExit(stack);
}

bool settleEnter(LockStack& stack) {
  std::lock_guard lock(mutex);
  uintptr_t entry = stack.entries().back();
  bool cameTooLate = LockStack::isBiased(entry) && !isBiasedTo(stack, LockStack::objectOf(entry)->mark);
  if (cameTooLate) stack.top--;
  endDisturbance(stack);
  return !cameTooLate;
}

bool settleExit(LockStack& stack) {
  std::lock_guard lock(mutex);
  bool cameTooLate = !LockStack::isBiased(*stack.top);
  if (cameTooLate) stack.top++;
  endDisturbance(stack);
  return !cameTooLate;
}

void revoke(LockStack& own, Object* object) {
  if (!mark::isBiased(object->mark)) return;
  std::lock_guard lock(mutex);
  uint32_t word = object->mark;
  if (!mark::isBiased(word)) return;
  LockStack* owner = ownerOf(word);
  if (owner != nullptr && owner != &own) disturb(*owner);
  unbias(owner, object);
  std::atomic<uint8_t>& revoked = object->klass()->revokedBiases;
  if (revoked < kMostRevocations) revoked++;
}

void revokeHeld(LockStack& stack) {
  auto isBiased = [](uintptr_t& entry) { return LockStack::isBiased(std::atomic_ref(entry).load()); };
  if (stack.bias == LockStack::kNoBias || std::ranges::none_of(stack.entries(), isBiased)) return;
  std::lock_guard lock(mutex);
  unbiasHeld(stack);
}

void retire(LockStack& stack) {
  stack.disturbancesLeft = 0;
  if (stack.bias == LockStack::kNoBias) return;
  std::lock_guard lock(mutex);
  returnTicket(stack);
}

}  // namespace moka::biased_locking
