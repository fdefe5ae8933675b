#include "jit/aot/configuration.h"

#include <asmjit/core.h>
#include <sys/auxv.h>

#include <array>
#include <bit>

#include "jit/aot/fingerprints.h"
#include "jit/aot/own_library.h"
#include "runtime/base/flag_table.h"
#include "runtime/base/problem.h"
#include "runtime/base/text.h"
#include "runtime/code/code_positions.h"
#include "runtime/exec/debugging/interests.h"
#include "runtime/object/compile_commands.h"
#include "runtime/object/heap.h"
#include "runtime/object/local_types.h"
#include "runtime/object/well_known.h"

namespace moka::jit::aot {
namespace {

// The flags of someone who studies or tests the compilers, and so wants to see them work.
constexpr std::string_view kStudyingFlags =
    "PrintCompilation PrintDeoptimization PrintInlining PrintIR PrintLLVM PrintAssembly PrintEscapeAnalysis Stress* "
    "VerifyIR AbortOnBailout BackgroundCompilation DisablePasses Passes LLVMPipeline SaveReplays PrintLLVMInput "
    "EventLog Report *Profile "
    "CompileTheWorld";

// The flags that never change the code of a method.
constexpr std::string_view kHarmlessFlags =
    "AOT* StressAddressShift CompileTheWorld CompileTimeLimit CITime PerfMap Print* SaveReplays EventLog Report "
    "*Profile Unlock* "
    "Ignore* ActiveProcessorCount CICompilerCount UseContainerSupport *ExplicitGC* MaxGCPauseMillis SoftRef* "
    "*HeapSize *NewSize *RAM* *Ratio *MetaspaceSize *StackSize MaxDirectMemorySize ReservedCodeCacheSize *GCThreads "
    "AlwaysPreTouch MaxTenuringThreshold *OutOfMemoryError HeapDump* ErrorFile OnError *Perf* *Attach* NativeMemory*";

bool isAmong(std::string_view patterns, std::string_view name) {
  while (!patterns.empty()) {
    if (matchesWildcards(takeUntil(patterns, ' '), name)) return true;
  }
  return false;
}

bool isChanged(const flags::Flag& flag) { return flag.is(flags::kObeyed) && flag.value() != flag.byDefault; }

void addProcessor(Digester& digester) {
  const asmjit::CpuInfo& processor = asmjit::CpuInfo::host();
  digester.addText(processor.vendor());
  digester.add(processor.familyId());
  digester.add(processor.modelId());
  digester.add(processor.features());
}

// The compilers know these classes and fields without having to name them in the code.
void addJdk(Digester& digester) {
  digester.add(offsets);
  for (Class* klass : std::bit_cast<std::array<Class*, sizeof classes / sizeof(void*)>>(classes)) {
    if (klass != nullptr) digester.add(fingerprintOf(klass));
  }
}

}  // namespace

Checked<> checkIsWanted() {
  if (flags::AOTMode == "off") return Problem{"-XX:AOTMode=off"};
  if (flags::mode == flags::Mode::Interpreted) return Problem{"-Xint"};
  if (getauxval(AT_SECURE) != 0) return Problem{"the process has raised privileges"};
  if (!flags::LLVMPlugin.empty()) return Problem{"-XX:LLVMPlugin"};  // Its file may change.
  if (flags::wasSet("AOTMode")) return {};
  if (flags::mode == flags::Mode::Compiled) return Problem{"-Xcomp, without -XX:AOTMode"};
  if (!compile_commands::describe().empty()) return Problem{"-XX:CompileCommand, without -XX:AOTMode"};
  for (const flags::Flag& flag : flags::all()) {
    if (isChanged(flag) && isAmong(kStudyingFlags, flag.name))
      return problem("{}, without -XX:AOTMode", flag.asOption());
  }
  return {};
}

bool areToolsWatching() { return debugging::mayReportExceptions || keepsLocalsForDebugger || CodePositions::areWanted; }

Digest objectFormatDigest() {
  Digester digester;
  digester.add(own_library::buildId());
  addJdk(digester);
  digester.add(heap::geometry.compressed);
  digester.add(flags::hashCode);
  return digester.digest();
}

Digest configurationDigest(const std::vector<std::string>& additions) {
  Digester digester;
  digester.add(objectFormatDigest());
  addProcessor(digester);
  digester.add(heap::geometry.shift);
  digester.add(heap::geometry.bytesBetweenPolls);
  digester.add(flags::mode);
  for (const flags::Flag& flag : flags::all()) {
    if (isChanged(flag) && !isAmong(kHarmlessFlags, flag.name)) digester.addText(flag.asOption());
  }
  digester.addText(compile_commands::describe());
  for (const std::string& addition : additions) digester.addText(addition);
  return digester.digest();
}

}  // namespace moka::jit::aot
