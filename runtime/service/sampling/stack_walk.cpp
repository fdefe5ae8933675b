#include "runtime/service/sampling/stack_walk.h"

#include <algorithm>

#include "runtime/base/arena_pages.h"
#include "runtime/code/code_cache.h"
#include "runtime/code/compiled_method.h"
#include "runtime/code/diversions.h"
#include "runtime/code/interpreter_entries.h"
#include "runtime/code/stubs.h"
#include "runtime/service/sampling/x86/interrupted_frame.h"

namespace moka::sampling {
namespace {

template <typename T>
bool isReadable(const T* metadata) {
  return reinterpret_cast<uintptr_t>(metadata) % alignof(T) == 0 && liesInArenaPages(metadata, sizeof(T));
}

// Whether a word, which may hold anything, points at a method.
bool isMethod(const Method* method) {
  if (!isReadable(method) || !isReadable(method->version.get())) return false;
  const ClassVersion& version = *method->version;
  uintptr_t offset = reinterpret_cast<uintptr_t>(method) - reinterpret_cast<uintptr_t>(version.methods.data());
  return offset < version.methods.size_bytes() && offset % sizeof(Method) == 0 && version.holder == method->holder;
}

// The index of a pointer into the method's bytecode, or -1 if it points elsewhere.
int bciOf(const Method& method, const uint8_t* bcp) {
  uintptr_t offset = reinterpret_cast<uintptr_t>(bcp) - lowAddress(method.quickCode);
  return bcp != nullptr && offset < method.codeLength ? static_cast<int>(offset) : -1;
}

int depthOf(const CodeImage& image, int32_t scope) {
  int depth = 0;
  for (; scope != Scope::kNone; scope = image.scopes[scope].caller) depth++;
  return depth;
}

// The innermost of the scope `after` and its callers whose method `before` is in too, through the same calls.
int32_t sharedScope(const CodeImage& image, int32_t before, int32_t after) {
  int excess = depthOf(image, before) - depthOf(image, after);
  for (; excess > 0; excess--) before = image.scopes[before].caller;
  for (; excess < 0; excess++) after = image.scopes[after].caller;
  int32_t shared = after;
  for (; after != Scope::kNone; before = image.scopes[before].caller, after = image.scopes[after].caller) {
    const Scope& first = image.scopes[before];
    const Scope& second = image.scopes[after];
    if (first.method != second.method) {
      shared = second.caller;
    } else if (first.bci != second.bci) {
      shared = after;
    }
  }
  return shared;
}

class Walker {
 public:
  Walker(Thread& thread, FrameSink& sink) : thread_(thread), sink_(sink) {}

  // Adds the frame that `caller` leads to, and all older ones.
  WalkOutcome walkFrom(Caller caller) {
    while (wantsMore_) {
      CodeAddress pc = *caller.returnAddress;
      FrameLink* frame = caller.framePointer;
      if (!isOnStackAbove(thread_, frame, caller.returnAddress)) return WalkOutcome::LostInJava;
      if (pc == stubs.returnFromJava) {
        auto* anchor = reinterpret_cast<FrameLink**>(reinterpret_cast<char*>(frame) + kEntryFrameAnchorOffset);
        if (!isOnStackAbove(thread_, anchor, caller.returnAddress)) return WalkOutcome::LostInJava;
        if (*anchor == nullptr) break;
        if (!isOnStackAbove(thread_, *anchor, frame)) return WalkOutcome::LostInJava;
        frame = *anchor;
      } else if (interpreter.contains(pc)) {
        InterpreterFrame& interpreted = InterpreterFrame::at(frame);
        bool isWhole = isOnStackAbove(thread_, &interpreted, caller.returnAddress);
        if (!isWhole || !addInterpreted(interpreted, nullptr)) return WalkOutcome::LostInJava;
      } else {
        if (pc == stubs.deoptimize) pc = ChangingDiversions::tryToFind(thread_, caller.link());
        if (pc == nullptr) return WalkOutcome::Deoptimizing;
        const CompiledMethod* code = CompiledMethod::containing(pc - 1);
        if (code == nullptr) return WalkOutcome::LostInJava;
        addCompiled(*code, pc, true);
      }
      caller = Caller::at(frame);
    }
    return WalkOutcome::Complete;
  }

  // Returns false if this is no interpreted frame after all. `liveBcp` may be newer than the one that the frame holds.
  bool addInterpreted(const InterpreterFrame& frame, const uint8_t* liveBcp) {
    Method* method = frame.method;
    if (method == nullptr) return true;
    if (!isMethod(method)) return false;
    int bci = bciOf(*method, liveBcp);
    if (bci < 0) bci = bciOf(*method, frame.bcp);
    add(*method, bci, method->isNative() ? FrameType::Native : FrameType::Interpreted);
    return true;
  }

  // Adds the methods that are inlined at this address, and then the code's own.
  void addCompiled(const CompiledMethod& code, CodeAddress pc, bool isReturnAddress) {
    const CodeImage& image = code.image;
    auto offset = static_cast<uint32_t>(pc - image.start);
    auto site = std::ranges::lower_bound(image.sites, offset, {}, &ReturnPoint::returnOffset);
    bool hasNextSite = site != image.sites.end();
    if (isReturnAddress && hasNextSite && site->returnOffset == offset)
      return addChain(code, image.scopes, site->scope);

    const std::vector<CodePositions::Mark>& marks = code.positions.marks;
    if (!marks.empty()) {
      auto next =
          std::ranges::upper_bound(marks, isReturnAddress ? offset - 1 : offset, {}, &CodePositions::Mark::offset);
      return addChain(code, code.positions.positions, next != marks.begin() ? next[-1].position : CodePositions::kNone);
    }
    // Only the calls have positions. What lies between two of them most likely belongs to the methods that both are in.
    bool isBetweenSites = hasNextSite && site != image.sites.begin();
    addChain(code, image.scopes, isBetweenSites ? sharedScope(image, site[-1].scope, site->scope) : Scope::kNone);
  }

 private:
  // Adds the position or scope at `index` and its callers, or without one the start of the code.
  template <typename Position>
  void addChain(const CompiledMethod& code, const std::vector<Position>& positions, int32_t index) {
    static_assert(CodePositions::kNone == Scope::kNone);
    if (index == Scope::kNone) return add(*code.method, code.osrBci, FrameType::Compiled);
    for (; index != Scope::kNone; index = positions[index].caller) {
      const Position& position = positions[index];
      add(*position.method, position.bci, position.caller != Scope::kNone ? FrameType::Inlined : FrameType::Compiled);
    }
  }

  void add(Method& method, int bci, FrameType type) {
    wantsMore_ = wantsMore_ && sink_.add(method, std::max(bci, 0), type);
  }

  Thread& thread_;
  FrameSink& sink_;
  bool wantsMore_ = true;
};

}  // namespace

WalkOutcome walkFromLastFrame(Thread& thread, FrameSink& sink) {
  FrameLink* link = thread.stack.lastFrame;
  return link != nullptr ? Walker(thread, sink).walkFrom(Caller::at(link)) : WalkOutcome::Complete;
}

WalkOutcome walkInterrupted(Thread& self, void* context, FrameSink& sink) {
  if (self.stack.lastFrame != nullptr || self.state == ThreadState::Safe) return walkFromLastFrame(self, sink);

  // The thread is in Java code, in a function that Java code has called directly, or in the VM with no Java frames.
  SignalContext registers(context);
  bool isInJava = code_cache::contains(registers.pc());
  // A thread that leaves native code calls itself Running before it has seen that the world is stopped.
  if (!isInJava && self.pollIsArmed()) return WalkOutcome::Stopping;
  WalkOutcome lost = isInJava ? WalkOutcome::LostInJava : WalkOutcome::LostOutsideJava;
  std::optional<InterruptedFrame> top = findInterruptedFrame(self, registers);
  if (!top) return lost;
  Walker walker(self, sink);
  if (top->compiled != nullptr) walker.addCompiled(*top->compiled, registers.pc(), false);
  if (top->interpreted != nullptr && !walker.addInterpreted(*top->interpreted, registers.bytecodePointer()))
    return lost;
  WalkOutcome outcome = walker.walkFrom(top->caller);
  return outcome == WalkOutcome::LostInJava ? lost : outcome;
}

}  // namespace moka::sampling
