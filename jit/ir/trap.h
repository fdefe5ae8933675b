// The reasons for which compiled code traps, which means that it hands its frame back to the interpreter. A failed
// speculation is remembered by method, bytecode index and reason, so that the next compilation does not repeat it.
#pragma once

#include <cstdint>

namespace moka {
struct Method;
}

namespace moka::jit {

#define MOKA_TRAP_REASONS(X)                                                            \
  X(Exception)       /* An exception at a call whose handlers were left out. */         \
  X(NullCheck)       /* These four and DivideByZero precede an exception. */            \
  X(BoundsCheck)     /* Also a negative array size. */                                  \
  X(ClassCheck)      /* A cast or an interface call on the wrong class. */              \
  X(StoreCheck)      /* A reference stored into an array that cannot hold it. */        \
  X(DivideByZero)    /* An integer divisor of 0. */                                     \
  X(Unreached)       /* A branch that the profile never saw taken. */                   \
  X(Unresolved)      /* A site that was not linked, or a class not initialised. */      \
  X(UnexpectedClass) /* A class that the profile never saw. */                          \
  X(UnexpectedNull)  /* A null that the profile never saw. */                           \
  X(Invariant)       /* A check moved out of a loop, blamed on the loop's header. */    \
  X(Predicate)       /* Bounds checked for all of a loop at once, blamed likewise. */   \
  X(Monotonic)       /* Another test of a loop's counter, made and blamed likewise. */  \
  X(LongLoop)        /* A loop with no poll was about to make too many turns. */        \
  X(Carried)         /* A loop began with null, or with another class than it makes. */ \
  X(Intrinsic)       /* Arguments that an intrinsic leaves to the method itself. */     \
  X(RareThrow)       /* An implicit exception that turned out to be very common. */     \
  X(Unsupported)     /* Something that only the interpreter does. It blames nothing. */

#define X(name) name,
enum class TrapReason : uint8_t { MOKA_TRAP_REASONS(X) };
#undef X
#define X(name) #name,
inline constexpr const char* kTrapReasonNames[] = {MOKA_TRAP_REASONS(X)};
#undef X

constexpr const char* nameOf(TrapReason reason) { return kTrapReasonNames[static_cast<int>(reason)]; }

// Identifies a speculation. It need not be at the bytecode where the interpreter resumes: a check that was moved out of
// a loop is recorded at the loop's header.
struct Trap {
  Method* method = nullptr;
  int32_t bci = 0;
  TrapReason reason = TrapReason::Unsupported;

  bool operator==(const Trap&) const = default;
};

}  // namespace moka::jit
