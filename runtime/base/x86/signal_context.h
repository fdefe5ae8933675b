// The registers of a thread that a signal has interrupted.
#pragma once

#include <ucontext.h>

#include <array>
#include <cstdint>
#include <string_view>
#include <utility>

namespace moka {

class SignalContext {
 public:
  // Takes the third argument of a signal handler.
  explicit SignalContext(void* context)
      : registers_(static_cast<ucontext_t*>(context)->uc_mcontext.gregs),
        floats_(static_cast<ucontext_t*>(context)->uc_mcontext.fpregs) {}

  const uint8_t* pc() const { return reinterpret_cast<const uint8_t*>(registers_[REG_RIP]); }
  void* framePointer() const { return reinterpret_cast<void*>(registers_[REG_RBP]); }
  void* stackPointer() const { return reinterpret_cast<void*>(registers_[REG_RSP]); }
  // What the interpreter keeps in registers. They mean something else in any other code.
  void* interpretedMethod() const { return reinterpret_cast<void*>(registers_[REG_R12]); }
  const uint8_t* bytecodePointer() const { return reinterpret_cast<const uint8_t*>(registers_[REG_R13]); }

  // Makes the thread go on at this address when the handler returns.
  void resumeAt(const uint8_t* pc) { registers_[REG_RIP] = reinterpret_cast<greg_t>(pc); }

  // Makes the thread go on in this floating-point mode. Returns false if it was in that mode already.
  bool changeFloatMode(uint32_t mode) {
    constexpr uint32_t kStatusBits = 0x3F;
    return (std::exchange(floats_->mxcsr, mode) & ~kStatusBits) != mode;
  }

  struct Row {
    std::string_view names;
    std::array<uint64_t, 4> values;
  };

  // The general registers, in rows for printing.
  std::array<Row, 4> rows() const {
    auto values = [this](auto... index) { return std::array{static_cast<uint64_t>(registers_[index])...}; };
    return {{{"rax rcx rdx rbx", values(REG_RAX, REG_RCX, REG_RDX, REG_RBX)},
             {"rsp rbp rsi rdi", values(REG_RSP, REG_RBP, REG_RSI, REG_RDI)},
             {"r8 r9 r10 r11", values(REG_R8, REG_R9, REG_R10, REG_R11)},
             {"r12 r13 r14 r15", values(REG_R12, REG_R13, REG_R14, REG_R15)}}};
  }

 private:
  greg_t* registers_;
  fpregset_t floats_;
};

}  // namespace moka
