// Takes the report's CPU samples. A timer on the process's CPU time sends a signal, whose handler copies the stack of
// the thread that it has interrupted into a free slot.
#pragma once

#include <array>
#include <functional>
#include <span>

#include "runtime/base/result.h"
#include "runtime/service/sampling/stack_walk.h"

namespace moka::jit::workbench::sampler {

class Sample final : public sampling::FrameSink {
 public:
  enum class Place : uint8_t { Interpreter, Compiled, Compiler, Runtime };
  struct JavaFrame {
    Low<Method> method;
    uint16_t bci;
    sampling::FrameType type;
  };

  Place place = Place::Runtime;  // Interpreter includes the generated stubs, and Runtime the native libraries.
  // For compiled code: the compilation, and the instruction in it.
  int level = 0;
  int codeId = 0;
  uint32_t offset = 0;
  bool isWhole = false;  // The frames reach down to the thread's first.
  std::array<char, 16> threadName{};

  // Both have the youngest first. The native frames lie on top of the others.
  std::span<const JavaFrame> javaFrames() const { return std::span(javaFrames_).first(javaCount_); }
  std::span<const uintptr_t> nativeFrames() const { return std::span(nativeFrames_).first(nativeCount_); }

  // Fills it in, from a signal's handler.
  void take(void* context);
  bool add(Method& method, int bci, sampling::FrameType type) override;

 private:
  void addNativeFrames(const Thread* thread, void* context);

  std::array<JavaFrame, 1024> javaFrames_;
  std::array<uintptr_t, 64> nativeFrames_;
  size_t javaCount_ = 0;
  size_t nativeCount_ = 0;
};

// Fails if another profiler has the signal.
Checked<> start();
void stop();

// Makes the calling thread's samples count as time spent compiling.
void markCompilerThread();

// Hands over the waiting samples, and frees their slots. Returns how many have found no slot since the last call. Only
// one thread may call it at a time. It must be called before classes are unloaded, for samples point at their methods.
uint32_t collect(const std::function<void(const Sample&)>& use);

}  // namespace moka::jit::workbench::sampler
