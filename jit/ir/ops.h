// The operations of the IR, in one table that the printer, parser, verifier and passes read.
//
// A back end sees only the rows of MOKA_LOWERED_OPS. Allocation, locks, type checks, dispatch and counters reach it
// as loads, stores, atomics, branches and runtime calls.
//
// Invariant: only values of type Ref live across a safepoint as references. The address that goes into ToRef, or
// comes out of AddressOf, is used up before the next node that has kSafepoint, and no op yields a derived pointer.
#pragma once

#include <cstdint>

#include "jit/ir/payloads.h"

namespace moka::jit {

// The upper half of a register that holds an I32 is undefined. Addresses and Class pointers are I64.
enum class Type : uint8_t { Void, I32, I64, F32, F64, Ref };

constexpr bool isFloat(Type type) { return type == Type::F32 || type == Type::F64; }
constexpr bool isInteger(Type type) { return type == Type::I32 || type == Type::I64; }

// How two values of one type compare. References take only Eq and Ne.
// Integers: Lt to Gt are signed, Below to Above are unsigned.
// Floats: Eq and Lt to Gt are false for NaN; Ne and Below to Above are their "or unordered" forms, true for NaN.
enum class Cond : uint8_t { Eq, Ne, Lt, Ge, Le, Gt, Below, AboveEq, BelowEq, Above };

constexpr Cond negate(Cond cond, Type operands) {
  using enum Cond;
  constexpr Cond kIntegers[] = {Ne, Eq, Ge, Lt, Gt, Le, AboveEq, Below, Above, BelowEq};
  constexpr Cond kFloats[] = {Ne, Eq, AboveEq, Below, Above, BelowEq, Ge, Lt, Gt, Le};
  return (isFloat(operands) ? kFloats : kIntegers)[static_cast<int>(cond)];
}

// The condition that gives the same answer when the operands change places.
constexpr Cond mirror(Cond cond) {
  using enum Cond;
  constexpr Cond kMirrored[] = {Eq, Ne, Gt, Le, Ge, Lt, Above, BelowEq, AboveEq, Below};
  return kMirrored[static_cast<int>(cond)];
}

enum OpFlags : uint16_t {
  kPure = 1 << 0,         // The result depends on the inputs alone: it may be shared, moved or dropped.
  kFloating = 1 << 1,     // In no block. A back end materialises it at each use.
  kCommutative = 1 << 2,  // Folding puts a constant second.
  kReads = 1 << 3,        // Reads the memory in Node::access.
  kWrites = 1 << 4,       // Writes the memory in Node::access.
  kBarrier = 1 << 5,      // May read and write any memory.
  kHasState = 1 << 6,     // Node::state is set.
  kSafepoint = 1 << 7,    // Objects may move, and the frame may be deoptimised, before it returns.
  kTerminator = 1 << 8,   // Ends its block.
  kRemovable = 1 << 9,    // Not pure, but dropped when nothing uses it.
};

inline constexpr int kAny = -1;  // As the number of inputs.

// A row has the name, the number of inputs, the payload (see payloads.h) and the flags.
//
// Memory ops begin with the inputs (base, index) and address base + index * access.scale + access.offset.
// The base is a Ref, an I64 or Thread; a Const or an Address is absolute. The index is an I64, or an I32 that is
// never negative; it is a Const 0 when there is none.
// clang-format off
#define MOKA_LOWERED_OPS(X)                                                                                            \
  X(Const,            0, Constant,     kPure | kFloating)                                                              \
  /* The I64 address of something of the VM's below 2 GB, such as a class. It differs from run to run, so no pass */   \
  /* computes with it, and a back end lists its uses in CodeImage::relocations. */                                     \
  X(Address,          0, Pointer,      kPure | kFloating)                                                              \
  /* A constant object. Its address is loaded from a root slot, and loaded again after a safepoint. */                 \
  X(Object,           0, RootSlot,     kPure | kFloating)                                                              \
  /* The current Thread*, as an I64. */                                                                                \
  X(Thread,           0, None,         kPure | kFloating)                                                              \
  /* Only in frame states: the identity of a VirtualObject. */                                                         \
  X(Virtual,          0, Length,       kFloating)                                                                      \
  /* An argument of the method. These open the entry block; unused ones are left out. */                               \
  X(Parameter,        0, Index,        kRemovable)                                                                     \
  X(Phi,           kAny, None,         kRemovable) /* One input for each of Block::predecessors, in that order. */     \
                                                                                                                       \
  /* Integers and floats. An integer divisor is never 0 or -1. */                                                      \
  X(Add,              2, None,         kPure | kCommutative)                                                           \
  X(Sub,              2, None,         kPure)                                                                          \
  X(Mul,              2, None,         kPure | kCommutative)                                                           \
  X(Div,              2, None,         kPure)                                                                          \
  X(Neg,              1, None,         kPure)                                                                          \
  /* Integers. A shift count is an I32, of which only the low 5 or 6 bits count. */                                    \
  X(Rem,              2, None,         kPure)                                                                          \
  X(MulHigh,          2, None,         kPure | kCommutative) /* I64 only: the upper half of the signed product. */     \
  X(And,              2, None,         kPure | kCommutative)                                                           \
  X(Or,               2, None,         kPure | kCommutative)                                                           \
  X(Xor,              2, None,         kPure | kCommutative)                                                           \
  X(Shl,              2, None,         kPure)                                                                          \
  X(Shr,              2, None,         kPure)                                                                          \
  X(UShr,             2, None,         kPure)                                                                          \
  X(RotateLeft,       2, None,         kPure)                                                                          \
  X(ByteSwap,         1, None,         kPure)                                                                          \
  /* The result has the operand's type. These, Round and Fma appear only if the CPU has the instruction. */            \
  X(PopCount,         1, None,         kPure)                                                                          \
  X(LeadingZeros,     1, None,         kPure)                                                                          \
  X(TrailingZeros,    1, None,         kPure)                                                                          \
  /* Floats. */                                                                                                        \
  X(Abs,              1, None,         kPure)                                                                          \
  X(Sqrt,             1, None,         kPure)                                                                          \
  X(Round,            1, Rounding,     kPure) /* F64 only. The result is a whole number. */                            \
  /* Level 4 only. As in Math: NaN if either operand is, and -0.0 is less than 0.0. */                                 \
  X(Min,              2, None,         kPure)                                                                          \
  X(Max,              2, None,         kPure)                                                                          \
  X(Fma,              3, None,         kPure) /* a * b + c, rounded once. */                                           \
  /* Level 4 only. Takes a constant i, the lanes of a vector, and as many I32 indices of lanes. Yields the lane */     \
  /* that the ith index names. It takes all the indices so that the back end can permute the whole vector. */          \
  X(PickLane,      kAny, LaneBits,     kPure)                                                                          \
  /* Between any two of I32, I64, F32 and F64, as Java casts do: floats saturate, and NaN gives 0. */                  \
  X(Convert,          1, None,         kPure)                                                                          \
  X(SignExtend8,      1, None,         kPure) /* I32 to I32. */                                                        \
  X(SignExtend16,     1, None,         kPure) /* I32 to I32. */                                                        \
  X(ZeroExtend,       1, None,         kPure) /* I32 to I64. */                                                        \
  X(Bitcast,          1, None,         kPure) /* Between I32 and F32, or I64 and F64. */                               \
  X(Compare,          2, None,         kPure) /* The I32 1 if a Node::cond b, or else 0. */                            \
  X(Select,           4, None,         kPure) /* a Node::cond b ? c : d. Both pairs are integers or references. */     \
                                                                                                                       \
  X(Load,             2, Reach,        kReads | kRemovable)                                                            \
  X(Store,            3, Reach,        kWrites) /* base, index, value. */                                              \
  /* Sequentially consistent updates of an I32, an I64 or (not AtomicAdd) a HeapRef. Each yields the old value. */     \
  X(AtomicCas,        4, None,         kReads | kWrites | kBarrier) /* base, index, expected, value. */                \
  X(AtomicAdd,        3, None,         kReads | kWrites | kBarrier)                                                    \
  X(AtomicSwap,       3, None,         kReads | kWrites | kBarrier)                                                    \
  /* Atomically clears bit 0 of an I32, and yields what that bit was. */                                               \
  X(AtomicTakeBit,    2, None,         kReads | kWrites | kBarrier)                                                    \
  /* Orders memory accesses, as FenceKind says. A back end omits the instruction where its processor needs none. */    \
  X(Fence,            0, Fence,        kBarrier)                                                                       \
  /* Clears I64 `bytes` (a multiple of 8, perhaps 0) from an 8-aligned I64 `address` on, and nothing beyond. */        \
  X(ZeroMemory,       2, None,         kBarrier)                                                                       \
  /* Turns the I64 address of a newly initialised object into a reference. Any thread that sees the reference also */  \
  /* sees the stores that came before this node. */                                                                    \
  X(ToRef,            1, None,         kRemovable)                                                                     \
  X(AddressOf,        1, None,         kRemovable) /* A reference's present address. Never moved or shared. */         \
                                                                                                                       \
  /* Goes on if a Node::cond b, and otherwise traps with Node::trap and Node::state. If Node::isNullCheck(), a back */ \
  /* end may leave the test to a later access that faults, provided that nothing with an effect lies between. */       \
  X(Guard,            2, None,         kHasState)                                                                      \
  /* Checks for stack overflow and a safepoint: calls its stub if the stack pointer is below the thread's limit. */    \
  X(EntryCheck,       0, Callee,       kHasState | kSafepoint)                                                         \
  /* A safepoint poll: calls its stub if the thread's stack limit is negative, which is how the VM asks to stop. */    \
  X(Poll,             0, Callee,       kHasState | kSafepoint)                                                         \
  /* A Java call. The inputs are the I64 Method* and then the arguments. It preserves no register. */                  \
  X(Call,          kAny, None,         kHasState | kSafepoint | kBarrier)                                              \
  /* Calls a stub with up to four integers or references. It preserves every register but that of the result. */       \
  X(CallRuntime,   kAny, Callee,       kHasState | kSafepoint | kBarrier)                                              \
  /* Calls a C function, which may lie anywhere, with at most six integers or references (as */                        \
  /* plain pointers) and two floats. Node::access.alias is what it may write; kAliasImmutable if nothing. */           \
  X(CallLeaf,      kAny, Callee,       kReads | kWrites)                                                               \
                                                                                                                       \
  /* Counters, below level 4 only. The first input is the Address of the counter. */                                   \
  X(Increment,        1, None,         0) /* Adds 1 to a u32. */                                                       \
  X(ProfileClass,     2, None,         0) /* Notes the class of a reference, which may be null, in a TypeProfile. */   \
  /* Takes 1 from an i32. If that leaves it negative, passes its address to its stub. With the stub that */             \
  /* samples, the i32 is one in the thread. */                                                                         \
  X(Countdown,        1, Callee,       kHasState | kSafepoint)                                                         \
                                                                                                                       \
  X(Jump,             0, None,         kTerminator)                                                                    \
  X(Branch,           2, None,         kTerminator) /* To successor 0 if a Node::cond b, or else to successor 1. */    \
  /* To successor Node::table[i]. The I32 i is always within the table. */                                             \
  X(Switch,           1, None,         kTerminator)                                                                    \
  X(Return,        kAny, None,         kTerminator) /* No input or one, already narrowed. */                           \
  X(Trap,             0, None,         kTerminator | kHasState) /* A Guard that always fails. */                       \
  X(Unreachable,      0, None,         kTerminator) /* Follows a call that never returns. */

// The ops that lowering removes.
#define MOKA_HIGH_OPS(X)                                                                                               \
  /* Its first input, known to be Node::refType or within bounds because the second, a Guard or an Anchor, was */      \
  /* passed. An access takes the refined value, which is what keeps it below the check. */                             \
  X(Refine,           2, None,         kPure)                                                                          \
  /* A proof for a Refine that holds from this position on. Never moves. */                                            \
  X(Anchor,           0, BoundsLoop,   kRemovable)                                                                     \
  /* Ends a loop's preheader, and holds the frame state for guards that are moved out of the loop. */                  \
  X(LoopEntry,        0, None,         kHasState)                                                                      \
  /* Opens one side of a branch, and holds the frame state for allocations that escape analysis moves there. */        \
  X(Checkpoint,       0, None,         kHasState)                                                                      \
  /* A Publish fence after an object's final fields are set. It is removed if escape analysis removes the object. */   \
  X(Publish,          1, None,         0)                                                                              \
  X(Compare3,         2, IfUnordered,  kPure) /* -1, 0 or 1. */                                                        \
  /* Whether the object is a Node::refType.klass. */                                                                   \
  X(InstanceOf,       1, NullPasses,   kPure)                                                                          \
  X(IsSubtype,        2, None,         kPure) /* Whether the first Class* is the second or a subtype of it. */         \
  /* This and NewArray may have a further input: an object on the object stack, in which the new one is stored. */     \
  X(New,           kAny, None,         kHasState | kSafepoint | kRemovable) /* A zeroed Node::refType.klass. */        \
  /* The array's Class*, and a length that is not negative. Node::access.type is that of the elements. */              \
  X(NewArray,      kAny, Uncleared,    kHasState | kSafepoint)                                                         \
  /* valueOf() of a value, given the class's cache of boxes. Node::access is the field. */                             \
  X(Box,              2, LowestCached, kHasState | kSafepoint | kRemovable)                                            \
  X(MonitorEnter,     1, None,         kHasState | kSafepoint | kBarrier) /* The state already holds the lock. */      \
  X(MonitorExit,      1, None,         kBarrier)

#define MOKA_IR_OPS(X) MOKA_LOWERED_OPS(X) MOKA_HIGH_OPS(X)

#define X(name, inputs, payload, flags) name,
enum class Op : uint8_t { MOKA_IR_OPS(X) };
#undef X
// clang-format on

struct OpInfo {
  const char* name;
  int inputs;
  PayloadKind payload;
  uint16_t flags;
};

#define X(name, inputs, payload, flags) OpInfo{#name, inputs, PayloadKind::payload, flags},
inline constexpr OpInfo kOpInfo[] = {MOKA_IR_OPS(X)};
#undef X

constexpr const OpInfo& info(Op op) { return kOpInfo[static_cast<int>(op)]; }
constexpr bool isLowered(Op op) { return op <= Op::Unreachable; }

// The type of a value in memory. A load extends a narrow integer as its name says: I with the sign, U with zeros. I32
// and U32 may also be loaded into, or stored from, an I64.
enum class MemoryType : uint8_t {
  I8,
  U8,
  I16,
  U16,
  I32,
  U32,
  I64,
  F32,
  F64,
  HeapRef,  // Compressed if the heap is. A write has the barrier, unless Access::skipsBarrier.
  RawRef,   // A full-width reference outside the heap, with no barrier.
};

enum class Ordering : uint8_t {
  Plain,
  Volatile,  // Not merged or dropped, and kept in order with safepoints and other such accesses. No fence.
  Ordered,   // An acquiring load or a releasing store. The compiler moves no other access across it.
};

// Describes a memory access, apart from its base and index, which are inputs of the node.
struct Access {
  MemoryType type = MemoryType::I32;
  Ordering ordering = Ordering::Plain;
  uint8_t scale = 1;          // 1, 2, 4 or 8.
  bool skipsBarrier = false;  // The object is young, or its card has been marked already.
  int32_t offset = 0;
  Alias alias = kAliasAny;

  bool operator==(const Access&) const = default;
};

}  // namespace moka::jit
