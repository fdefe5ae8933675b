#include "jit/workbench/sampler.h"

#include <sys/prctl.h>
#include <sys/time.h>

#include <atomic>
#include <csignal>

#include "runtime/code/code_cache.h"
#include "runtime/code/compiled_method.h"
#include "runtime/service/sampling/x86/interrupted_frame.h"

namespace moka::jit::workbench::sampler {
namespace {

constexpr int kPeriodMicros = 1000;  // The kernel rounds it up to its tick.
constexpr size_t kSlotCount = 256;

struct Slot {
  enum class State : uint8_t { Free, Filling, Full };

  std::atomic<State> state = State::Free;
  Sample sample;
};

std::span<Slot> slots;
std::atomic<uint32_t> lost = 0;
thread_local bool isCompilerThread = false;

void onSignal(int /*signal*/, siginfo_t* /*info*/, void* context) {
  for (Slot& slot : slots) {
    if (Slot::State free = Slot::State::Free; !slot.state.compare_exchange_strong(free, Slot::State::Filling)) continue;
    slot.sample.take(context);
    slot.state = Slot::State::Full;
    return;
  }
  lost++;
}

void setTimer(int micros) {
  itimerval timer{{0, micros}, {0, micros}};
  setitimer(ITIMER_PROF, &timer, nullptr);
}

}  // namespace

// It may read the CompiledMethod without a lock, because code that is being executed is not freed.
void Sample::take(void* context) {
  const uint8_t* pc = SignalContext(context).pc();
  if (const CompiledMethod* code = CompiledMethod::containing(pc)) {
    place = Place::Compiled;
    level = code->level;
    codeId = code->id;
    offset = pc - code->image.start;
  } else {
    place = isCompilerThread ? Place::Compiler : code_cache::contains(pc) ? Place::Interpreter : Place::Runtime;
  }
  prctl(PR_GET_NAME, threadName.data());
  javaCount_ = nativeCount_ = 0;
  Thread* self = Thread::current();
  addNativeFrames(self, context);
  isWhole = true;
  if (self == nullptr || self->javaThread == nullptr || isCompilerThread) return;
  if (walkInterrupted(*self, context, *this) != sampling::WalkOutcome::Complete) isWhole = false;
}

bool Sample::add(Method& method, int bci, sampling::FrameType type) {
  isWhole = javaCount_ < javaFrames_.size();
  if (isWhole) javaFrames_[javaCount_++] = {&method, static_cast<uint16_t>(bci), type};
  return isWhole;
}

// Follows the frame pointers, up to generated code. The VM keeps them, but a library may not, so each is checked. Only
// a thread that the VM knows has known bounds.
void Sample::addNativeFrames(const Thread* thread, void* context) {
  SignalContext registers(context);
  const uint8_t* pc = registers.pc();
  const void* younger = static_cast<char*>(registers.stackPointer()) - 1;
  const auto* frame = static_cast<const FrameLink*>(registers.framePointer());
  while (!code_cache::contains(pc) && nativeCount_ < nativeFrames_.size()) {
    nativeFrames_[nativeCount_++] = reinterpret_cast<uintptr_t>(pc);
    if (thread == nullptr || reinterpret_cast<uintptr_t>(younger) < thread->os.stackStart ||
        !sampling::isOnStackAbove(*thread, frame, younger)) {
      return;
    }
    pc = frame->returnAddress - 1;
    younger = std::exchange(frame, frame->callerFrame);
  }
}

Checked<> start() {
  struct sigaction action {};
  sigaction(SIGPROF, nullptr, &action);
  if (action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN && action.sa_sigaction != onSignal)
    return Problem{"another profiler is using SIGPROF"};
  if (slots.empty()) slots = {new Slot[kSlotCount], kSlotCount};
  action = {};
  action.sa_sigaction = onSignal;
  action.sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK;
  sigaction(SIGPROF, &action, nullptr);
  setTimer(kPeriodMicros);
  return {};
}

void stop() { setTimer(0); }

void markCompilerThread() { isCompilerThread = true; }

uint32_t collect(const std::function<void(const Sample&)>& use) {
  for (Slot& slot : slots) {
    if (slot.state != Slot::State::Full) continue;
    use(slot.sample);
    slot.state = Slot::State::Free;
  }
  return lost.exchange(0);
}

}  // namespace moka::jit::workbench::sampler
