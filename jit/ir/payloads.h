// The one value that a node may carry besides its inputs. The op table says which payload each op has:
//
//   if (fence->get<payload::Fence>() == FenceKind::Full) ...
//   test->set<payload::NullPasses>(true);
//
// A payload that was never set is zero. IR text shows any other as `#N`.
#pragma once

#include <cstdint>

namespace moka::jit {

// An alias class is a set of memory locations, such as one field of all objects or all int array elements. Accesses
// with different alias classes never overlap, unless one of them is kAliasAny.
using Alias = uint32_t;
inline constexpr Alias kAliasAny = 0;
inline constexpr Alias kAliasImmutable = 1;   // Never changes once it can be read: lengths, classes, tables.
inline constexpr Alias kAliasVm = 2;          // Thread fields, mark words, counters, cells. Always Volatile.
inline constexpr Alias kAliasFirstArray = 3;  // Plus the elements' BasicType, with booleans counted as bytes.
inline constexpr Alias kAliasFirstField = 16;

enum class FenceKind : uint8_t {
  Publish,   // Other threads see earlier stores before later stores. Loads may move freely.
  Order,     // Acquire and release: keeps every order, except that of an earlier store and a later load.
  Full,      // As Order, and also keeps an earlier store before a later load.
  SpinWait,  // As Order, and tells the processor that the loop is waiting for another thread.
};

enum class RoundingMode : uint8_t { NearestEven, Down, Up };

// clang-format off
#define MOKA_PAYLOADS(X)                                                                                               \
  X(Constant,     int64_t)      /* Sign-extended for an I32, the IEEE bits for a float, and 0 for null. */             \
  X(Pointer,      const void*)  /* Never null. */                                                                      \
  X(RootSlot,     int64_t)      /* The address of the slot in which the collector keeps an object's address. */        \
  X(Length,       int32_t)      /* An array's length, or else kInstanceLength or kBoxLength. */                        \
  X(Index,        int32_t)      /* A position in Graph::parameterTypes. */                                             \
  X(LaneBits,     int32_t)      /* The width of each lane of a vector. */                                              \
  X(Rounding,     RoundingMode)                                                                                        \
  X(Reach,        Alias)        /* For an access of kAliasAny, the class that it stays within, if one is known. */     \
  X(Fence,        FenceKind)                                                                                           \
  X(Callee,       const void*)  /* The address of a stub or a C function. */                                           \
  X(BoundsLoop,   bool)         /* It stands for a range check in each turn, so an array bounds its loop. */           \
  X(IfUnordered,  int32_t)      /* The result if an operand is NaN: -1 or 1. */                                        \
  X(NullPasses,   bool)         /* The result for null. */                                                             \
  X(Uncleared,    bool)         /* The elements need no zeroes, as all are written before the next frame state. */     \
  X(LowestCached, int32_t)      /* The value in the first box of the cache. */

#define X(name, type) name,
enum class PayloadKind : uint8_t { None, MOKA_PAYLOADS(X) };
#undef X

namespace payload {
#define X(name, type) struct name { using Value = type; static constexpr PayloadKind kKind = PayloadKind::name; };
MOKA_PAYLOADS(X)
#undef X
}  // namespace payload
// clang-format on

}  // namespace moka::jit
