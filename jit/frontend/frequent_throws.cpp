#include "jit/frontend/frequent_throws.h"

#include <array>
#include <atomic>

#include "jit/ir/tiers.h"
#include "jit/ir/trap.h"
#include "runtime/base/flags.h"
#include "runtime/code/compiled_method.h"
#include "runtime/code/frame.h"
#include "runtime/code/tiering.h"
#include "runtime/heap/allocation.h"
#include "runtime/object/profile.h"
#include "runtime/object/roots.h"

namespace moka::jit {
namespace {

// High enough that a failure which somebody may have to debug keeps its trace. No flag scales it.
constexpr uint32_t kThrowsToShare = 20'000;

// An entry of a hash table of counts, by bytecode address. Checks that collide reset each other's count, which only
// delays the recompilation.
struct ThrowCount {
  std::atomic<const uint8_t*> bytecode;
  std::atomic<uint32_t> count;
};
std::array<ThrowCount, 1021> throwCounts;

std::array<std::atomic<Object**>, UINT8_MAX> sharedExceptions;  // By Error.

// Makes the shared exception if it does not exist yet. No constructor runs, so Throwable's own methods treat its cause,
// stack trace and suppressed list as unwritable.
bool ensureSharedException(Thread& self, Error error) {
  if (sharedException(error) != nullptr) return true;
  Result<Class*> klass = errorClass(self, error);
  Result<Handle> exception = klass ? newInstance(self, klass.value()) : Thrown{};
  if (exception) sharedExceptions[static_cast<int>(error)] = globalRoots().add(exception.value().get());
  return static_cast<bool>(exception);
}

}  // namespace

void countImplicitThrow(Thread& self, Error error) {
  Frame frame = Frame::top(self);
  CompiledMethod& code = frame.code();
  if (!flags::OmitStackTraceInFastThrow || !tierAt(code.level).optimizes) return;
  const Scope& scope = code.image.scopes[frame.site().scope];
  const uint8_t* bytecode = &scope.method->code()[scope.bci];
  ThrowCount& entry = throwCounts[reinterpret_cast<uintptr_t>(bytecode) % throwCounts.size()];
  if (entry.bytecode != bytecode) {
    entry.bytecode = bytecode;
    entry.count = 0;
  }
  // The count is not reset, because other compiled code may have inlined the same check and must be recompiled too.
  if (++entry.count % kThrowsToShare != 0 || !ensureSharedException(self, error)) return;
  recordFailure(*scope.method, scope.bci, static_cast<uint8_t>(TrapReason::RareThrow));
  tiering->onUnexpectedException(self, code);
  frame.deoptimizeOnReturn();  // Leave the old code now, as this frame may be in a loop that never ends.
}

Object** sharedException(Error error) { return sharedExceptions[static_cast<int>(error)]; }

}  // namespace moka::jit
