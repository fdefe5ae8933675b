#include "runtime/service/sampling/x86/interrupted_frame.h"

#include <algorithm>

#include "runtime/code/compiled_method.h"
#include "runtime/code/interpreter_entries.h"
#include "runtime/code/stubs.h"

namespace moka::sampling {
namespace {

constexpr int kMostNativeFrames = 64;  // Java code calls only short functions without setting its last frame.

// Reads no further than the first byte that differs, since the instruction may be the last of its page.
bool isAt(CodeAddress pc, std::initializer_list<uint8_t> instruction) {
  for (uint8_t byte : instruction) {
    if (*pc++ != byte) return false;
  }
  return true;
}

bool isAtFirstOrLastInstruction(CodeAddress pc) { return isAt(pc, {0x55}) || isAt(pc, {0xC3}); }  // push rbp, and ret.
bool isSettingFramePointer(CodeAddress pc) { return isAt(pc, {0x48, 0x89, 0xE5}); }               // mov rbp, rsp.
bool isReloadingMethod(CodeAddress pc) { return isAt(pc, {0x4C, 0x8B, 0x65, 0xF8}); }             // mov r12, [rbp-8].

bool returnsToJava(CodeAddress address) {
  return address != nullptr && (interpreter.contains(address) || address == stubs.returnFromJava ||
                                address == stubs.deoptimize || CompiledMethod::containing(address - 1) != nullptr);
}

class Finder {
 public:
  Finder(Thread& self, SignalContext registers)
      : self_(self),
        registers_(registers),
        pc_(registers.pc()),
        top_(static_cast<const CodeAddress*>(registers.stackPointer())),
        frame_(static_cast<FrameLink*>(registers.framePointer())) {}

  std::optional<InterruptedFrame> find() const {
    // It is elsewhere in a nested signal handler.
    if (!isOnStackAbove(self_, top_, reinterpret_cast<void*>(self_.os.stackStart))) return std::nullopt;
    if (const CompiledMethod* code = CompiledMethod::containing(pc_)) return inCompiledCode(*code);
    if (interpreter.contains(pc_) && !isAtFirstOrLastInstruction(pc_) && isInterpreterFrameWhole()) {
      return InterruptedFrame{Caller::at(frame_), nullptr, &InterpreterFrame::at(frame_)};
    }
    if (std::optional<Caller> caller = callerWithoutFrame()) return InterruptedFrame{*caller};
    // With a whole frame but another method in its register, the interpreter is between a method and its callee.
    if (interpreter.contains(pc_) && hasRoomForInterpreterFrame()) return std::nullopt;
    return pastNativeFrames();
  }

 private:
  bool isInStack(const FrameLink* link) const { return isOnStackAbove(self_, link, top_ - 1); }

  bool hasRoomForInterpreterFrame() const {
    return isInStack(frame_) && isOnStackAbove(self_, &InterpreterFrame::at(frame_), top_ - 1);
  }

  // Some of the interpreter's entries run while the frame pointer is still that of their caller, which may be compiled.
  bool isInterpreterFrameWhole() const {
    return hasRoomForInterpreterFrame() &&
           (InterpreterFrame::at(frame_).method == registers_.interpretedMethod() || isReloadingMethod(pc_));
  }

  // The caller, if the function has not yet set its frame pointer, has restored its caller's, or never sets one.
  std::optional<Caller> callerWithoutFrame() const {
    if (isSettingFramePointer(pc_) && returnsToJava(top_[1])) return Caller{&top_[1], frame_};
    // The stack is aligned before a call, and again once a frame is built. So alignment tells a return address from one
    // that an earlier call has left in an unused slot.
    bool isAsAfterCall = reinterpret_cast<uintptr_t>(top_) % 16 != 0 || isAtFirstOrLastInstruction(pc_);
    if (isAsAfterCall && returnsToJava(top_[0])) return Caller{&top_[0], frame_};
    return std::nullopt;
  }

  std::optional<InterruptedFrame> inCompiledCode(const CompiledMethod& code) const {
    std::optional<Caller> caller = callerWithoutFrame();
    if (caller && isInOwnSubroutine(code, *caller->returnAddress)) return InterruptedFrame{*caller};
    if (caller) return InterruptedFrame{*caller, &code};
    if (!isInStack(frame_)) return std::nullopt;
    return InterruptedFrame{Caller::at(frame_), &code};
  }

  // Code that gathers a profile calls a routine at its own end. Unlike a recursive call, that call is not a site.
  static bool isInOwnSubroutine(const CompiledMethod& code, CodeAddress returnAddress) {
    return CompiledMethod::containing(returnAddress - 1) == &code &&
           !std::ranges::binary_search(code.image.sites, returnAddress - code.image.start, {},
                                       &ReturnPoint::returnOffset);
  }

  // Follows the frame pointers of stubs and of the VM's functions.
  std::optional<InterruptedFrame> pastNativeFrames() const {
    const FrameLink* link = frame_;
    for (int count = 0; count < kMostNativeFrames && isInStack(link); count++, link = link->callerFrame) {
      if (returnsToJava(link->returnAddress)) return InterruptedFrame{Caller::at(link)};
    }
    return std::nullopt;
  }

  Thread& self_;
  SignalContext registers_;
  CodeAddress pc_;
  const CodeAddress* top_;
  FrameLink* frame_;
};

}  // namespace

std::optional<InterruptedFrame> findInterruptedFrame(Thread& self, SignalContext registers) {
  return Finder(self, registers).find();
}

}  // namespace moka::sampling
