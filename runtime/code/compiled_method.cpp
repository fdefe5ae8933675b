#include "runtime/code/compiled_method.h"

#include <algorithm>

#include "runtime/code/code_cache.h"
#include "runtime/code/frame.h"
#include "runtime/code/interpreter_entries.h"
#include "runtime/code/tiering.h"
#include "runtime/thread/safepoint.h"
#include "runtime/thread/threads.h"

namespace moka {
namespace {

// For each aligned piece of the code cache, its code. Untouched pages cost nothing.
CompiledMethod** owners = nullptr;

size_t pieceOf(const void* pc) {
  return (static_cast<const uint8_t*>(pc) - code_cache::start()) / code_cache::kAlignment;
}

}  // namespace

CodeSite& CompiledMethod::siteAt(CodeAddress returnAddress) {
  auto offset = static_cast<uint32_t>(returnAddress - image.start);
  auto site = std::ranges::lower_bound(image.sites, offset, {}, &CodeSite::returnOffset);
  MOKA_CHECK(site != image.sites.end() && site->returnOffset == offset);
  return *site;
}

CodeAddress CompiledMethod::nullHandlerAt(CodeAddress pc) const {
  auto check = std::ranges::find(image.nullChecks, static_cast<uint32_t>(pc - image.start), &NullCheck::faultOffset);
  return check != image.nullChecks.end() ? image.start + check->handlerOffset : nullptr;
}

CompiledMethod* CompiledMethod::containing(const void* pc) {
  return owners != nullptr && code_cache::contains(pc) ? owners[pieceOf(pc)] : nullptr;
}

bool installCode(CompiledMethod* code, std::span<const Assumption> assumptions) {
  CodeImage& image = code->image;
  std::ranges::sort(image.sites, {}, &CodeSite::returnOffset);
  std::lock_guard lock(hierarchyMutex());
  if (!recordAssumptions(code, assumptions)) {
    code_cache::release(image.start, image.size);
    return false;
  }
  if (owners == nullptr) {
    owners = static_cast<CompiledMethod**>(std::calloc(code_cache::capacity() / code_cache::kAlignment, sizeof(void*)));
  }
  std::fill(owners + pieceOf(image.start), owners + pieceOf(image.start + image.size - 1) + 1, code);
  if (code->isOsr()) return true;
  Method& method = *code->method;
  method.compiledEntry = code->entry();
  method.interpretedEntry = interpreter.toCompiled(method);
  method.compiled = code;
  return true;
}

void retireCode(CompiledMethod& code) {
  std::lock_guard lock(hierarchyMutex());
  if (code.method->compiled != &code) return;
  code.method->compiled = nullptr;
  interpreter.resetEntries(*code.method);
}

void invalidateCode(Thread& self, std::span<CompiledMethod* const> codes) {
  if (codes.empty()) return;
  StopTheWorld stopped(self);
  for (CompiledMethod* code : codes) {
    if (code->isInvalid.exchange(true)) continue;
    retireCode(*code);
    tiering->onInvalidated(*code);
  }
  for (Thread* thread : threads::all()) {
    for (Frame frame = Frame::top(*thread); !frame.atEnd(); frame = frame.caller()) {
      if (frame.kind() == Frame::Kind::Compiled && frame.code().isInvalid) frame.deoptimizeOnReturn();
    }
  }
}

}  // namespace moka
