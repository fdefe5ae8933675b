// The properties of each level of execution. Code that differs from level to level asks this table, and does not
// compare level numbers.
#pragma once

#include <cstdint>

namespace moka::jit {

enum class Engine : uint8_t { Interpreter, Baseline, Llvm };

struct Tier {
  int level;
  Engine engine;
  bool gathersProfile = false;  // Its code counts the outcomes of branches and the classes of receivers.
  bool optimizes = false;       // It inlines and speculates by the profile, and runs every pass.
  bool movesOn = false;         // Its code counts calls and loop turns, and asks for the next level when it is hot.

  constexpr bool usesLlvm() const { return engine == Engine::Llvm; }
};

// By level.
inline constexpr Tier kTiers[] = {
    {.level = 0, .engine = Engine::Interpreter, .movesOn = true},
    {.level = 1, .engine = Engine::Baseline},
    {.level = 2, .engine = Engine::Baseline, .gathersProfile = true, .movesOn = true},
    {.level = 3, .engine = Engine::Baseline, .optimizes = true, .movesOn = true},
    {.level = 4, .engine = Engine::Llvm, .optimizes = true},
};

inline constexpr int kInterpreterLevel = 0;
inline constexpr int kSimpleLevel = 1;
inline constexpr int kProfilingLevel = 2;
inline constexpr int kOptimizingLevel = 3;
inline constexpr int kLlvmLevel = 4;
inline constexpr int kLevelCount = sizeof(kTiers) / sizeof(Tier);

constexpr const Tier& tierAt(int level) { return kTiers[level]; }

}  // namespace moka::jit
