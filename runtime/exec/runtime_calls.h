// Calls from compiled code into the VM that may safepoint or throw.
//
// Compiled code calls a stub in the code cache with up to four integer or reference arguments in rdi, rsi, rdx and
// rcx, and rsp 16-aligned. The stub preserves every general register and ymm0-15, except rax if there is a result.
// The return address needs a ReturnPoint, which may place values in registers. If the function leaves an exception
// pending, the stub unwinds from that site; a landing pad there also finds the registers preserved.
#pragma once

#include <utility>

#include "runtime/code/typed_call.h"
#include "runtime/object/method.h"

namespace moka {

using RuntimeFunction = uint64_t (*)(Thread& self, uint64_t a, uint64_t b, uint64_t c, uint64_t d);

CodeAddress makeRuntimeStub(RuntimeFunction function, bool hasResult);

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

// The stub for a typed function (see typed_call.h), made on first use. A reference argument is a Handle.
template <auto Function>
CodeAddress runtimeStub() {
  using Adapter = typed_call::RuntimeAdapter<Function>;
  static const CodeAddress kStub = makeRuntimeStub(Adapter::call, Adapter::kHasResult);
  return kStub;
}

// The slow path of `cmp rsp, [r15 + stackLimit]`, made once the frame is allocated.
Result<void> checkStackAndPoll(Thread& self);

// The slow path of a loop's poll. Never throws.
//
// Under -XX:StressDeopt, compiled code makes both calls at every poll at which `--pollsUntilStressDeopt < 0` too.
void pollInLoop(Thread& self);

// athrow, and rethrowing out of a landing pad. The exception is not null.
Thrown throwException(Thread& self, Handle exception);

}  // namespace moka
