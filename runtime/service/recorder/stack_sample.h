// The youngest frames of a thread, in a form that a signal handler can fill.
#pragma once

#include <span>

#include "runtime/service/sampling/stack_walk.h"

namespace moka::recorder {

class StackSample final : public sampling::FrameSink {
 public:
  static constexpr size_t kMostFrames = 64;

  // It has no padding, so that samples can be compared by their bytes.
  struct Frame {
    Low<Method> method;
    uint16_t bci;
    sampling::FrameType type;
    bool isCutOff;  // The frames after this one did not fit.
  };

  // The frames of a thread that is the caller, or is stopped. There are none if the walk fails.
  static StackSample of(Thread& thread) {
    StackSample sample;
    if (walkFromLastFrame(thread, sample) != sampling::WalkOutcome::Complete) sample.clear();
    return sample;
  }

  bool add(Method& method, int bci, sampling::FrameType type) override {
    if (count_ == kMostFrames) {
      frames_[count_ - 1].isCutOff = true;
      return false;
    }
    frames_[count_++] = {&method, static_cast<uint16_t>(bci), type, false};
    return true;
  }

  void clear() { count_ = 0; }
  std::span<const Frame> frames() const { return {frames_, count_}; }

 private:
  Frame frames_[kMostFrames];
  size_t count_ = 0;
};

}  // namespace moka::recorder
