// Compiled code, from its installation to its invalidation.
#pragma once

#include <atomic>

#include "runtime/code/assumptions.h"
#include "runtime/code/code_image.h"
#include "runtime/object/method.h"

namespace moka {

class CompiledMethod {
 public:
  static constexpr int kNotOsr = -1;

  Method* method = nullptr;
  int id = 0;
  int level = 0;
  // Code for on-stack replacement is entered like a static method with one argument, in place of the interpreted
  // frame: a Slot* to that frame's locals, then its locks, oldest first. It reads them before its first safepoint.
  // The operand stack is empty.
  int osrBci = kNotOsr;
  CodeImage image;
  void* compilerData = nullptr;
  std::atomic<bool> isInvalid = false;  // An assumption is broken: no frame of it may go on.

  CodeAddress entry() const { return image.start + image.entryOffset; }
  bool isOsr() const { return osrBci != kNotOsr; }

  CodeSite& siteAt(CodeAddress returnAddress);
  CodeAddress nullHandlerAt(CodeAddress pc) const;  // Null if the instruction is no null check.

  // The code that holds this address, or null. Safe in a signal handler.
  static CompiledMethod* containing(const void* pc);
};

// Takes over the code and, unless it is for OSR, points the method's entry cells at it. Returns false, and frees the
// code, if an assumption no longer holds. The thread is Running.
bool installCode(CompiledMethod* code, std::span<const Assumption> assumptions);

// Sends new calls to the interpreter, if they went to this code. Its frames run on.
void retireCode(CompiledMethod& code);

// Retires the code, and has all its frames deoptimise when control returns to them. Stops the world.
void invalidateCode(Thread& self, std::span<CompiledMethod* const> codes);

}  // namespace moka
