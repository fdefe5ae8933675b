#include "jit/policy/driver.h"

#include <fmt/core.h>

#include <memory>

#include "jit/base/output.h"
#include "jit/frontend/compilation.h"
#include "jit/frontend/runtime_support.h"
#include "jit/ir/limits.h"
#include "jit/opt/pipeline.h"
#include "jit/policy/callbacks.h"
#include "jit/policy/code_listing.h"
#include "jit/policy/compile_counts.h"
#include "jit/policy/compile_log.h"
#include "jit/policy/compile_times.h"
#include "jit/policy/compiler_events.h"
#include "jit/policy/image_packing.h"
#include "jit/policy/installation.h"
#include "jit/policy/llvm_module.h"
#include "jit/policy/position_table.h"
#include "jit/policy/saved_code.h"
#include "jit/policy/thresholds.h"
#include "runtime/base/crash_context.h"
#include "runtime/base/log.h"
#include "runtime/base/machine.h"
#include "runtime/code/code_cache.h"
#include "runtime/code/code_events.h"
#include "runtime/code/code_sweeper.h"
#include "runtime/code/stubs.h"
#include "runtime/link/metaspace.h"
#include "runtime/object/class_group.h"
#include "runtime/object/heap.h"
#include "runtime/thread/safepoint.h"

namespace moka::jit {
namespace {

// Supplies the frontend with the counters and stubs through which one piece of code reports back to the policy.
class CodeFeedback final : public Feedback {
 public:
  CodeFeedback(CodeRecord& record, int level) : record_(record), level_(level) {}

  int32_t* entryCounter() override { return newCounter(Counter::kEntry, 0); }
  int32_t* loopCounter(int bci, int lockCount) override { return newCounter(bci, lockCount); }

  CodeAddress counterStub(bool isExact) override {
    return isExact || !thresholds::samplesCounts(level_) ? callbacks::counterOverflow() : callbacks::counterSample();
  }
  CodeAddress linkStub() override { return callbacks::linkSite(); }
  CodeAddress constantStub() override { return callbacks::resolveConstant(); }
  CodeEstimate estimateOf(Method& method) override { return jit::estimateOf(method); }

  void recallProfile(Method& method) override {
    if (tierAt(level_).optimizes) saved_code::recallProfile(method);
  }

 private:
  int32_t* newCounter(int bci, int lockCount) {
    static_assert(offsetof(Counter, remaining) == 0);
    if (!tierAt(level_).movesOn || level_ >= topLevel()) return nullptr;
    return &record_.newCounter(level_, bci, lockCount)->remaining;
  }

  CodeRecord& record_;
  int level_;
};

// Reports that the compilation has failed, and marks the method so that it is not queued at this level again.
void refuse(const CompileTask& task, int id, const Problem& reason) {
  logCompilation(task, id, "COMPILE SKIPPED: " + reason.message);
  countRefused(task);
  if (flags::AbortOnBailout) {
    fatal(fmt::format("level {} gave up on {}: {}", task.level, task.method->externalName(), reason.message));
  }
  if (task.isTrial()) *task.trialOutcome = reason;
  std::lock_guard lock(policyMutex);
  TierState::of(*task.method).refusedLevels |= 1 << task.level;
}

// Runs the frontend, the passes and the back end, which fills the image.
Checked<> generate(Compilation& compilation, BackEnd& backEnd, PhaseTimer& timer,
                   std::span<std::unique_ptr<Watch>> watches, CodeImage& image) {
  Checked<> parsed = parse(compilation);
  timer.finish(Phase::Frontend);
  logInlining(compilation.graph);
  MOKA_TRY(parsed);
  for (const std::unique_ptr<Watch>& watch : watches) watch->onParsed();

  VmConfig target = currentTarget();
  SafeScope safe(compilation.self);
  optimize(compilation.graph, matchesPrintFilter(compilation.method));
  timer.finish(Phase::Passes);
  if (compilation.tier().usesLlvm()) limits::checkSizeForLlvm(compilation.graph);
  crashContext.pass = compilation.tier().usesLlvm() ? "LLVM back end" : "baseline back end";
  Checked<> compiled = backEnd.compile(compilation.graph, target, image);
  timer.finish(Phase::BackEnd);
  if (!compiled) limits::checkTime();
  MOKA_TRY(compiled);
  for (const std::unique_ptr<Watch>& watch : watches) watch->onGenerated(image);
  return {};
}

}  // namespace

VmConfig currentTarget() {
  VmConfig target;
  target.compressedReferences = heap::geometry.compressed;
  target.referenceShift = static_cast<uint8_t>(heap::geometry.shift);
  if (heap::usesRanks()) target.recordStoreStub = reinterpret_cast<uintptr_t>(moka::stubs.recordStore);
  target.stackLimitOffset = offsetof(Thread, stackLimit);
  target.compiledEntryOffset = offsetof(Method, compiledEntry);
  target.enterMonitorStub = reinterpret_cast<int64_t>(stubs::enterMonitor());
  target.sampleStub = reinterpret_cast<int64_t>(callbacks::counterSample());
  target.sampleCountOffset = offsetof(Thread, countsUntilSample);
  target.trapStub = reinterpret_cast<uintptr_t>(callbacks::trap());
  return target;
}

int topLevel() {
  static const int kLevel = std::min<int>(flags::TieredStopAtLevel, hasLlvmModule() ? kLlvmLevel : kOptimizingLevel);
  return kLevel;
}

void compile(Thread& self, const CompileTask& task, BackEnd* backEnd) {
  if ((!task.isTrial() && isSuperseded(task)) || !metaspace::hasRoomToRun()) return;
  Method& method = *task.method;
  if (method.reasonsToInterpret > 0 || (!method.isCurrent() && !task.isOsr())) return;
  GroupPin pin(method.group());
  if (saved_code::reuse(self, task, true) == saved_code::Outcome::Installed) return;

  auto code = std::make_unique<CompiledMethod>();
  CompilationScope keeping(code->references);
  CompilationScope::use(method);
  maintainCodeCache(self);
  int id = nextCompileId();
  CompilationInCrashContext named(method, task.level);
  logCompilation(task, id, "");
  if (backEnd == nullptr) return refuse(task, id, Problem{"its back end could not be loaded"});

  int64_t startNanos = log::uptimeNanos();
  int64_t startCpuNanos = machine::threadCpuNanos();
  PhaseTimer timer(task.level, method.codeLength);
  auto record = std::make_unique<CodeRecord>();
  CodeFeedback feedback(*record, task.level);
  Trace traceForPositions;
  Compilation compilation(self, feedback, method, task.level);
  compilation.osrBci = task.osrBci;
  compilation.osrLockCount = task.osrLockCount;
  Checked<> outcome;  // The watches read this as they are destroyed, so it is declared before them.
  NewCompilation announced{task, id, compilation.graph, compilation.recorded, outcome};
  compiler_events::compilationBegins.announce(announced);
  notePositionsIfWanted(compilation.graph, traceForPositions);
  CompilationReport report{method, id, task.level, task.isOsr(), startNanos, nullptr};
  compilation.oracle.prunes = TierState::of(method).recompilations < thresholds::kRecompilationsToStopPruning;
  compilation.oracle.speculates = TierState::of(method).recompilations < thresholds::kRecompilationsToStopSpeculating;
  compilation.oracle.unsteadyFields = saved_code::unsteadyFieldsOf(method);
  if (task.isTrial() && !saved_code::compilesAheadOfTime()) {
    compilation.oracle.prunes = false;
    compilation.oracle.expectsExceptions = true;
  }
  try {
    limits::Budget budget;
    outcome = generate(compilation, *backEnd, timer, announced.watches, code->image);
  } catch (const limits::Exceeded& exceeded) {
    outcome = Problem{exceeded.reason};
  }
  // Room has been made in the code cache. The method will be requested again.
  if (code_cache::takeRefusal() && evictCode(self) && !task.isTrial()) return;
  if (!outcome) {
    events::compilationEnded.announce(self, report);
    return refuse(task, id, outcome.error());
  }
  crashContext.pass = "install";
  crashContext.llvmPass = {};
  code->method = &method;
  code->level = task.level;
  code->osrBci = task.osrBci;
  code->osrLockCount = task.osrLockCount;
  pack(code->image);
  code->positions = positionsOf(compilation.graph);
  code->record = record.get();
  record->estimate = CodeEstimate::of(compilation.graph);
  timer.countCode(code->image.size);
  if (!task.isTrial() || saved_code::compilesAheadOfTime())
    saved_code::add(compilation, *code, startNanos, machine::threadCpuNanos() - startCpuNanos);
  if (task.isTrial()) {
    *task.trialOutcome = Checked<>();
    return code_cache::release(code->image.start, code->image.size);
  }
  code->image.relocations = std::vector<Relocation>();
  compilation.oracle.releaseUnusedRoots(compilation.graph);

  CompiledMethod* installed = install(task, id, code, record, compilation.oracle.assumptions);
  report.code = installed;
  events::compilationEnded.announce(self, report);
  if (installed == nullptr) return saved_code::noteRetired(*record);
  for (const std::unique_ptr<Watch>& watch : announced.watches) watch->onInstalled(*installed);
}

}  // namespace moka::jit
