// The part of a Thread that says what a debugger wants from it: see runtime/exec/debugging/interests.h. Another thread
// changes it only while this one cannot run.
#pragma once

#include <cstdint>
#include <memory>

namespace moka {

struct DebuggedFrames;

struct DebugState {
  // What the thread must report, with one bit for each. Generated code tests these.
  static constexpr uint8_t kSteps = 1 << 0;
  static constexpr uint8_t kEntries = 1 << 1;
  static constexpr uint8_t kExits = 1 << 2;
  static constexpr uint8_t kThrows = 1 << 3;
  static constexpr uint8_t kCatches = 1 << 4;
  // These two say that `frames` has a watch, and that it has a request.
  static constexpr uint8_t kWatchedFrames = 1 << 5;
  static constexpr uint8_t kRequest = 1 << 6;
  // Only the interpreter reports these, so with any of them the thread runs no compiled code.
  static constexpr uint8_t kInterpreted = kSteps | kEntries | kExits;

  uint8_t interests = 0;
  bool isExceptionReported = false;  // Whether the pending exception is only being passed on, and not newly thrown.
  bool hidesSteps = false;           // While Java code runs only to link a bytecode.
  std::shared_ptr<DebuggedFrames> frames;  // Null until a debugger first needs it.

  bool has(uint8_t anyOf) const { return (interests & anyOf) != 0; }
  void set(uint8_t some, bool isOn) { interests = isOn ? interests | some : interests & ~some; }
};

}  // namespace moka
