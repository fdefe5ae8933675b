#include "runtime/code/compiled_method.h"

#include <algorithm>

#include "runtime/code/class_tree.h"
#include "runtime/code/code_cache.h"
#include "runtime/code/code_events.h"
#include "runtime/code/frame.h"
#include "runtime/code/interpreter_entries.h"
#include "runtime/code/invalidation_count.h"
#include "runtime/code/object_stack.h"
#include "runtime/code/tiering.h"
#include "runtime/thread/safepoint.h"
#include "runtime/thread/threads.h"

namespace moka {
namespace {

// Maps each code_cache::kAlignment bytes of the code cache to the code that occupies them. The table is large, but its
// untouched pages use no memory.
CompiledMethod** owners = nullptr;

size_t pieceOf(const void* pc) {
  return (static_cast<const uint8_t*>(pc) - code_cache::start()) / code_cache::kAlignment;
}

// All installed code. It is changed under hierarchyMutex, or while the world is stopped.
std::unordered_set<CompiledMethod*> installed;

void setOwner(const CodeImage& image, CompiledMethod* owner) {
  std::fill(owners + pieceOf(image.start), owners + pieceOf(image.start + image.size - 1) + 1, owner);
}

void pointEntriesAt(CompiledMethod& code) {
  code.method->compiledEntry = code.entry();
  code.method->interpretedEntry = interpreter.toCompiled(*code.method);
}

// A body may have been replaced, or have got a breakpoint, during the compilation. A loop that still runs in a replaced
// body may have code all the same, since no new call enters that.
bool mayUseItsBodies(const CompiledMethod& code) {
  return std::ranges::all_of(code.references.bodies, [&](const Method* body) {
    return body->reasonsToInterpret == 0 && (body->isCurrent() || (code.isOsr() && body == code.method));
  });
}

}  // namespace

ReturnPoint& CompiledMethod::siteAt(CodeAddress returnAddress) {
  auto offset = static_cast<uint32_t>(returnAddress - image.start);
  auto site = std::ranges::lower_bound(image.sites, offset, {}, &ReturnPoint::returnOffset);
  MOKA_CHECK(site != image.sites.end() && site->returnOffset == offset);
  return *site;
}

CodeAddress CompiledMethod::nullHandlerAt(CodeAddress pc) const {
  auto offset = static_cast<uint32_t>(pc - image.start);
  auto check = std::ranges::lower_bound(image.nullChecks, offset, {}, &NullCheck::faultOffset);
  return check != image.nullChecks.end() && check->faultOffset == offset ? image.start + check->handlerOffset : nullptr;
}

CompiledMethod* CompiledMethod::containing(const void* pc) {
  return owners != nullptr && code_cache::contains(pc) ? owners[pieceOf(pc)] : nullptr;
}

bool installCode(CompiledMethod* code, std::span<const Assumption> assumptions) {
  CodeImage& image = code->image;
  std::ranges::sort(image.sites, {}, &ReturnPoint::returnOffset);
  std::ranges::sort(image.nullChecks, {}, &NullCheck::faultOffset);
  code_cache::flushInstructionCache(image.start, image.size);
  std::vector<Low<Method>>& bodies = code->references.bodies;
  std::ranges::sort(bodies, {}, [](Low<Method> body) { return body.get(); });
  bodies = {bodies.begin(), std::unique(bodies.begin(), bodies.end())};

  std::lock_guard lock(hierarchyMutex);
  if (owners == nullptr) {
    owners = static_cast<CompiledMethod**>(std::calloc(code_cache::capacity() / code_cache::kAlignment, sizeof(void*)));
  }
  if (owners == nullptr || !mayUseItsBodies(*code) || !recordAssumptions(code, assumptions)) return false;
  setOwner(image, code);
  installed.insert(code);
  if (code->isOsr()) return true;
  pointEntriesAt(*code);
  code->method->compiled = code;
  return true;
}

void retireCode(CompiledMethod& code) {
  std::lock_guard lock(hierarchyMutex);
  if (code.method->compiled != &code) return;
  code.method->compiled = nullptr;
  interpreter.resetEntries(*code.method);
}

void invalidateCode(Thread& self, std::span<CompiledMethod* const> codes) {
  if (codes.empty()) return;
  StopTheWorld world(self);
  invalidationCount++;
  // Another thread may have stopped the world first, and freed some. The order of the ids is the same in every run.
  std::vector<CompiledMethod*> present(codes.begin(), codes.end());
  std::erase_if(present, [](CompiledMethod* code) { return !installed.contains(code); });
  std::ranges::sort(present, {}, &CompiledMethod::id);
  for (CompiledMethod* code : present) {
    if (code->isInvalid.exchange(true)) continue;
    retireCode(*code);
    tiering->onInvalidated(world, *code);
  }
  for (Thread* thread : threads::all(world)) {
    bool hasLentObjects = false;
    for (Frame frame = Frame::top(*thread); !frame.atEnd(); frame = frame.caller()) {
      if (frame.kind() != Frame::Kind::Compiled || !frame.code().isInvalid) continue;
      frame.deoptimizeOnReturn();
      hasLentObjects |= frame.code().image.objectStackBytes != 0;
    }
    if (hasLentObjects) object_stack::moveAllToHeap(self, world, *thread);
  }
}

void invalidateCodeUsing(Thread& self, const WorldStopped& /*world*/, const std::function<bool(const Method&)>& test) {
  std::vector<CompiledMethod*> users;
  for (CompiledMethod* code : installed) {
    if (std::ranges::any_of(code->references.bodies, [&](const Method* body) { return test(*body); }))
      users.push_back(code);
  }
  invalidateCode(self, users);
}

bool wakeCode(Method& method) {
  CompiledMethod* code = method.compiled;
  if (code == nullptr || !code->isAsleep) return false;
  std::lock_guard lock(hierarchyMutex);
  if (method.compiled != code) return false;
  pointEntriesAt(*code);
  code->isAsleep = false;
  return true;
}

const std::unordered_set<CompiledMethod*>& installedCode(const WorldStopped& /*world*/) { return installed; }

void forEachInstalledCode(const std::function<void(CompiledMethod&)>& visit) {
  std::lock_guard lock(hierarchyMutex);
  for (CompiledMethod* code : installed) visit(*code);
}

void putToSleep(const WorldStopped& /*world*/, CompiledMethod& code) {
  if (code.method->compiled != &code) return;
  code.isAsleep = true;
  code.method->invocationBudget = 0;
  interpreter.resetEntries(*code.method);
}

void freeCode(const WorldStopped& world, std::span<CompiledMethod* const> codes) {
  for (CompiledMethod* code : codes) code->isInvalid = true;
  forgetAssumptions(world, codes);
  for (CompiledMethod* code : codes) {
    retireCode(*code);
    events::codeIsBeingFreed.announce(world, *code);
    tiering->onFreed(world, *code);
    installed.erase(code);
    setOwner(code->image, nullptr);
    code_cache::release(code->image.start, code->image.size);
    delete code;
  }
}

}  // namespace moka
