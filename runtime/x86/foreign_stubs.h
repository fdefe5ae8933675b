// The machine code of the foreign linker: calls from Java straight to a C function, and from C into the VM. The JDK has
// already applied the System V rules, and says for each value which register or stack slot it takes.
#pragma once

#include <vector>

#include "runtime/object/method.h"

namespace moka::foreign {

// A place for an argument or a result, as jdk.internal.foreign.abi.VMStorage gives it.
struct Storage {
  enum class Kind : int8_t {
    None = -1,  // The value is an offset into the object that the previous argument refers to.
    Integer = 0,
    Vector = 1,
    Stack = 3,
    Special = 4,
  };
  // The indices of Special, for values that the C function does not get.
  static constexpr int32_t kTarget = 0, kReturnBuffer = 1, kCapturedState = 2;

  Kind kind;
  int32_t index;  // The number of a register, or an offset on the stack.

  auto operator<=>(const Storage&) const = default;  // NOLINT(modernize-use-nullptr): a false alarm.
};

// A result that takes several registers goes through a buffer, where each has this many bytes.
inline int bufferBytesOf(Storage result) { return result.kind == Storage::Kind::Vector ? 16 : 8; }

struct Downcall {
  std::vector<Storage> arguments;  // One for each parameter.
  std::vector<Storage> results;
  bool capturesErrno;
  bool isCritical;  // The thread stays Running, so that objects stay where they are.

  auto operator<=>(const Downcall&) const = default;  // NOLINT(modernize-use-nullptr): a false alarm.
};

// Points the entry cells of a method of newDowncallMethod() at code that makes the call. That code has no frame of its
// own: to a walk of the stack, its caller is the youngest frame.
void generateDowncall(Method& method, const Downcall& call);

// The registers in which C passes arguments and results.
struct CallRegisters {
  uint64_t integers[16];  // By their numbers.
  uint64_t vectors[8];    // The lower halves.
  uint64_t* stack;        // The first argument on the stack.

  uint64_t& at(Storage place) {
    if (place.kind == Storage::Kind::Stack) return stack[place.index / sizeof *stack];
    return place.kind == Storage::Kind::Vector ? vectors[place.index] : integers[place.index];
  }
};

// Generates a C function of any type. It calls handler(context, its arguments), and returns what that leaves in the
// registers of results.
using UpcallHandler = void (*)(void* context, CallRegisters& registers);
CodeAddress generateUpcall(UpcallHandler handler, void* context);

// Calls a C function with the arguments in `registers`, of which `stackBytes` are on the stack, and stores its results
// there.
void callWithRegisters(const void* function, CallRegisters& registers, size_t stackBytes);

}  // namespace moka::foreign
