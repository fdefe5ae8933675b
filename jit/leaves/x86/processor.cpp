// Answers the questions of processor.h from the features of an x86 processor.
#include "jit/leaves/processor.h"

#include <asmjit/core.h>

#include "runtime/base/flags.h"

namespace moka::jit::processor {

// One test covers all three instructions: BMI brings TZCNT, and every processor with BMI also has POPCNT and LZCNT.
bool canCountBits() { return __builtin_cpu_supports("bmi"); }

bool canRound() { return __builtin_cpu_supports("sse4.1"); }

// FMA instructions have a VEX encoding, which -XX:UseAVX=0 rules out.
bool canFuseMultiplyAdd() { return __builtin_cpu_supports("fma") && flags::UseAVX != 0; }

bool canRunCodecLeaves() {
  return __builtin_cpu_supports("aes") && __builtin_cpu_supports("pclmul") && __builtin_cpu_supports("sse4.2");
}

bool canRunShaLeaves() { return asmjit::CpuInfo::host().features().x86().hasSHA(); }

bool canRunWideLeaves() {
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") && flags::UseAVX >= 2;
}

}  // namespace moka::jit::processor
