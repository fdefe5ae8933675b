// What the interpreter and the runtime tell the compilers. Each call is made by a Running thread.
#pragma once

#include "runtime/object/method.h"

namespace moka {

class Tiering {
 public:
  virtual ~Tiering() = default;

  // The method's invocationBudget has run out, which first happens at its first call. Renews it, and at the first
  // call sets backEdgeBudget too. May block. If the method has compiled code afterwards, this call runs it.
  virtual void onInvocations(Thread& self, Method& method) = 0;

  // The backEdgeBudget has run out on the way to the loop header at `bci`. Renews it. May block. Returns code for
  // on-stack replacement, or null, as it must when `canReplace` is false.
  virtual CompiledMethod* onBackEdges(Thread& self, Method& method, int bci, int lockCount, bool canReplace) = 0;

  // While the world is stopped.
  virtual void onInvalidated(CompiledMethod& code) = 0;

  // Whether onBackEdges() may still return this code. These three are also called while the world is stopped.
  virtual bool offersLoop(const CompiledMethod& code) = 0;
  virtual void onFreed(CompiledMethod& code) = 0;
  // The classes have no code left, and none is being compiled.
  virtual void onUnloading(std::span<Class* const> classes) = 0;

  // An exception reached a site whose handler is CodeSite::kDeoptimize. kExceptionSeen is already recorded.
  virtual void onUnexpectedException(Thread& self, CompiledMethod& code) = 0;

  // The process is about to exit.
  virtual void shutDown() = 0;
};

inline Tiering* tiering;  // Null under -Xint.

// Each is null unless a flag needs it, and is set before the first class is loaded.
inline void (*onClassLinked)(Class& klass);
inline void (*writeExitFiles)(Thread& self);

inline void shutDownCompilers(Thread& self) {
  if (tiering != nullptr) tiering->shutDown();
  if (writeExitFiles != nullptr) writeExitFiles(self);
}

}  // namespace moka
