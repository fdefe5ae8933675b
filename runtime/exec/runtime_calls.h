// Calls from compiled code into the VM that may safepoint or throw.
//
// Compiled code calls a stub in the code cache with up to four integer or reference arguments in rdi, rsi, rdx and
// rcx, and rsp 16-aligned. The stub preserves every general register and ymm0-15, except rax if there is a result.
// The return address needs a ReturnPoint, which may place values in registers. If the function leaves an exception
// pending, the stub unwinds from that site; a landing pad there also finds the registers preserved.
#pragma once

#include <optional>
#include <utility>

#include "runtime/code/typed_call.h"
#include "runtime/object/method.h"

namespace moka {

using RuntimeFunction = uint64_t (*)(Thread& self, uint64_t a, uint64_t b, uint64_t c, uint64_t d);

// What a stub with that convention calls.
struct RuntimeCallee {
  RuntimeFunction function;
  bool hasResult;
};

// Returns the one stub for the callee, and generates it the first time.
CodeAddress runtimeStubFor(RuntimeCallee callee);
// The reverse. Empty if the address is not that of such a stub.
std::optional<RuntimeCallee> calleeOfRuntimeStub(CodeAddress stub);
// Each processor has its own version.
CodeAddress generateRuntimeStub(RuntimeFunction function, bool hasResult);

namespace typed_call {

template <typename T>
T fromRegister(Thread& self, uint64_t bits) {
  if constexpr (std::is_same_v<T, Handle>) {
    return self.handle(fromBits<Object*>(bits));
  } else {
    return fromBits<T>(bits);
  }
}

template <auto Function, typename Signature = decltype(Function)>
struct RuntimeAdapter;

template <auto Function, typename R, typename... Args>
struct RuntimeAdapter<Function, R (*)(Thread&, Args...)> {
  static_assert(sizeof...(Args) <= 4);
  static constexpr bool kHasResult = kHasValue<R>;

  static uint64_t call(Thread& self, uint64_t a, uint64_t b, uint64_t c, uint64_t d) {
    HandleScope scope(self);
    [[maybe_unused]] const uint64_t registers[] = {a, b, c, d};
    return [&]<size_t... I>(std::index_sequence<I...>) {
      return invoke<Function>(self, fromRegister<Args>(self, registers[I])...);
    }
    (std::index_sequence_for<Args...>());
  }
};

}  // namespace typed_call

// Returns the stub for a typed function (see typed_call.h), and generates it on first use. The function receives each
// reference argument as a Handle.
template <auto Function>
CodeAddress runtimeStub() {
  using Adapter = typed_call::RuntimeAdapter<Function>;
  static const CodeAddress kStub = runtimeStubFor({Adapter::call, Adapter::kHasResult});
  return kStub;
}

// The slow path of a method's entry, called when the stack pointer is below Thread::stackLimit after the frame has been
// allocated. It throws StackOverflowError or an asynchronous exception, or waits at a safepoint.
Result<void> checkStackAndPoll(Thread& self);

// The slow path of a loop's poll. Never throws.
//
// Under -XX:StressDeopt, compiled code also calls these two functions whenever `--pollsUntilStressDeopt < 0` at a poll.
void pollInLoop(Thread& self);

// These throw an exception, which is not null. The second passes on one that compiled code has already thrown, so a
// debugger does not hear of it.
Thrown throwException(Thread& self, Handle exception);
Thrown rethrowException(Thread& self, Handle exception);

}  // namespace moka
