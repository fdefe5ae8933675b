// The interface through which the interpreter and the runtime notify the compilation policy. Every call is made by a
// Running thread.
#pragma once

#include "runtime/object/method.h"
#include "runtime/object/world_stopped.h"

namespace moka {

class Tiering {
 public:
  virtual ~Tiering() = default;

  // Called when the method's invocationBudget has run out, which first happens at its first call. It renews the budget,
  // and at the first call sets backEdgeBudget too. May block. If the method has compiled code afterwards, the
  // invocation in progress runs that code.
  virtual void onInvocations(Thread& self, Method& method) = 0;

  // Called when the backEdgeBudget has run out at a branch to the loop header at `bci`. It renews the budget, and may
  // block. Returns code for on-stack replacement, or null to go on interpreting. It must return null if `canReplace` is
  // false.
  virtual CompiledMethod* onBackEdges(Thread& self, Method& method, int bci, int lockCount, bool canReplace) = 0;

  // An assumption of the code is broken, and its frames are about to deoptimise.
  virtual void onInvalidated(const WorldStopped& world, CompiledMethod& code) = 0;

  // Whether onBackEdges() may still return this code.
  virtual bool offersLoop(const WorldStopped& world, const CompiledMethod& code) = 0;

  // The code is about to be deleted.
  virtual void onFreed(const WorldStopped& world, CompiledMethod& code) = 0;

  // An exception reached a site whose handler is ReturnPoint::kDeoptimize. kExceptionSeen is already recorded.
  virtual void onUnexpectedException(Thread& self, CompiledMethod& code) = 0;
};

inline Tiering* tiering;  // Null under -Xint.

}  // namespace moka
