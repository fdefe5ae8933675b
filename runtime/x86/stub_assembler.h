// An assembler for the code that the runtime and the interpreter generate for themselves.
#pragma once

#include <asmjit/x86.h>

#include "runtime/code/code_cache.h"
#include "runtime/thread/thread.h"

namespace moka {

namespace x86 = asmjit::x86;

class StubAssembler : public x86::Assembler, private asmjit::ErrorHandler {
 public:
  StubAssembler() {
    holder_.init(asmjit::Environment::host());
    holder_.setErrorHandler(this);
    holder_.attach(this);
  }

  // Copies the code into the code cache, and returns its start.
  const uint8_t* finish(std::string_view name) {
    start_ = code_cache::place(holder_);
    if (start_ == nullptr) fatal("the system gives no executable memory for a stub");
    code_cache::announce(start_, holder_.codeSize(), name);
    return start_;
  }

  // The final address of a label. Call it only after finish().
  const uint8_t* addressOf(asmjit::Label label) const { return start_ + holder_.labelOffset(label); }

  // Makes a label and binds it to the current position.
  asmjit::Label here() {
    asmjit::Label label = newLabel();
    bind(label);
    return label;
  }

  static x86::Mem threadField(size_t offset) { return x86::qword_ptr(x86::r15, static_cast<int32_t>(offset)); }
  static x86::Mem pendingException() { return threadField(offsetof(Thread, pendingException)); }
  static x86::Mem lastFrame() { return threadField(offsetof(Thread, stack.lastFrame)); }
  static x86::Mem threadState() { return x86::dword_ptr(x86::r15, offsetof(Thread, state)); }
  static x86::Mem stackLimit() { return threadField(offsetof(Thread, stackLimit)); }

  template <typename Function>
  void callC(Function* function) {
    mov(x86::rax, reinterpret_cast<uint64_t>(function));
    call(x86::rax);
  }

 private:
  void handleError(asmjit::Error /*code*/, const char* message, asmjit::BaseEmitter* /*origin*/) override {
    fatal(message);
  }

  asmjit::CodeHolder holder_;
  const uint8_t* start_ = nullptr;
};

}  // namespace moka
