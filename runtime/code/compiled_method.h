// A piece of compiled code, and the functions that install, invalidate and free it. A pointer to code that has no frame
// is valid only until the next safepoint, at which the code may be freed.
#pragma once

#include <atomic>
#include <functional>
#include <unordered_set>

#include "runtime/code/assumptions.h"
#include "runtime/code/code_image.h"
#include "runtime/code/code_positions.h"
#include "runtime/code/code_references.h"
#include "runtime/object/method.h"

namespace moka {

namespace jit {
struct CodeRecord;
}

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
  int osrLockCount = 0;  // Bytecode that does not nest its locks can reach the loop with another number of them.
  CodeImage image;
  CodePositions positions;
  CodeReferences references;
  std::vector<Assumption> assumptions;
  jit::CodeRecord* record = nullptr;    // Belongs to the compilers.
  std::atomic<bool> isInvalid = false;  // An assumption is broken, so none of its frames may continue.
  std::atomic<bool> isAsleep = false;   // Not called since putToSleep().
  bool hasFrames = false;               // As findRunningCode() last saw it.
  // The number of the latest marking of the whole heap that found a frame of it in a stack chunk, or during or after
  // which one was put there.
  std::atomic<uint32_t> frozenInMarking = 0;
  uint32_t tracedInMarking = 0;  // Belongs to ClassTracer.

  // Those markings are numbered from 1. The first of these is the latest that has begun.
  static inline uint32_t latestMarking = 1;
  static inline uint32_t finishedMarking = 1;
  bool mayHaveFrozenFrames() const { return frozenInMarking >= finishedMarking; }

  CodeAddress entry() const { return image.start + image.entryOffset; }
  bool isOsr() const { return osrBci != kNotOsr; }

  // Finds the site that has this return address, which must exist.
  ReturnPoint& siteAt(CodeAddress returnAddress);
  // The handler of the implicit null check at `pc`, or null if there is none.
  CodeAddress nullHandlerAt(CodeAddress pc) const;

  // The code that holds this address, or null. Safe in a signal handler.
  static CompiledMethod* containing(const void* pc);
};

// Takes ownership of the code and, unless it is for on-stack replacement, points the method's entry cells at it.
// Returns false, leaving the code with the caller, if an assumption no longer holds or memory has run out. The caller
// is Running.
bool installCode(CompiledMethod* code, std::span<const Assumption> assumptions);

// Sends new calls to the interpreter, if they went to this code. Its frames run on.
void retireCode(CompiledMethod& code);

// Retires the code, and has all its frames deoptimise when control returns to them. Stops the world.
void invalidateCode(Thread& self, std::span<CompiledMethod* const> codes);
// Invalidates all code that uses a body for which the test holds: see CompilationScope::use().
void invalidateCodeUsing(Thread& self, const WorldStopped& world, const std::function<bool(const Method&)>& test);

// If the method's code is asleep, points the entry cells at it again and returns true.
bool wakeCode(Method& method);

// All code that has been installed and not yet freed.
const std::unordered_set<CompiledMethod*>& installedCode(const WorldStopped& world);

// Visits it while other threads run. `visit` must reach no safepoint.
void forEachInstalledCode(const std::function<void(CompiledMethod&)>& visit);

// Sends the next call to the interpreter's slow entry, which wakes the code. Code that stays asleep is cold.
void putToSleep(const WorldStopped& world, CompiledMethod& code);

// Frees code of which no thread has a frame.
void freeCode(const WorldStopped& world, std::span<CompiledMethod* const> codes);

}  // namespace moka
