#include "jit/workbench/workbench.h"

#include <fmt/core.h>

#include "jit/base/output.h"
#include "jit/policy/code_listing.h"
#include "jit/policy/compile_log.h"
#include "jit/policy/compiler_events.h"
#include "jit/policy/driver.h"
#include "jit/workbench/event_log.h"
#include "jit/workbench/files.h"
#include "jit/workbench/pass_history.h"
#include "jit/workbench/profile_replay.h"
#include "jit/workbench/profile_update.h"
#include "jit/workbench/replay_saving.h"
#include "jit/workbench/report.h"
#include "jit/workbench/sampler.h"
#include "runtime/base/flags.h"
#include "runtime/base/log.h"
#include "runtime/base/problem.h"
#include "runtime/code/tiering.h"
#include "runtime/object/events.h"
#include "runtime/object/heap_history.h"

namespace moka::jit::workbench {
namespace {

// Passes on the outcome of writing a file, and adds the option and the path to the message of a failure.
Checked<> namingOption(std::string_view flag, std::string_view path, const Checked<>& written) {
  if (written) return {};
  return problem("-XX:{} cannot write {}: {}", flag, path, written.error().message);
}

// Writes the profile and the report when the VM exits. If a second thread wants to exit meanwhile, it waits until the
// first has written everything. Neither reaches a safepoint in that time.
void writeFiles(Thread& /*self*/) {
  auto warnIfFailed = [](std::string_view flag, std::string_view path, const Checked<>& written) {
    if (Checked<> named = namingOption(flag, path, written); !named) warn(named.error().message);
  };
  static std::once_flag once;
  std::call_once(once, [&] {
    if (!flags::SaveProfile.empty() && tiering != nullptr)
      warnIfFailed("SaveProfile", flags::SaveProfile, saveProfile(std::string(flags::SaveProfile)));
    if (flags::Report.empty()) return;
    sampler::stop();
    warnIfFailed("Report", flags::Report, replaceFile(flags::Report, report::pageOfRun()));
  });
}

// Whether to record the IR and machine code of this compilation for the report. It is not yet known which methods will
// be the hottest, so without a filter all optimised code is recorded.
bool wantsDumps(const CompileTask& task) {
  if (!report::isGathering()) return false;
  return flags::PrintFilter.empty() ? task.level >= std::min(topLevel(), kOptimizingLevel)
                                    : matchesPrintFilter(*task.method);
}

bool savesReplay(const CompileTask& task) { return !flags::SaveReplays.empty() && matchesPrintFilter(*task.method); }

// Gives the graph a trace, and reports the compilation when it ends.
class TracingWatch final : public Watch {
 public:
  explicit TracingWatch(const NewCompilation& compilation)
      : task_(compilation.task), id_(compilation.id), outcome_(compilation.outcome) {
    sampler::markCompilerThread();
    compilation.graph.trace = &trace_;
    trace_.keepsLlvm = wantsDumps(task_);
    // LLVM says what it has done with a loop by the loop's position.
    trace_.marksCode =
        trace_.keepsLlvm || printsAssembly(*task_.method) || (event_log::isWanted() && tierAt(task_.level).usesLlvm());
    if (trace_.keepsLlvm) {
      history_ = std::make_unique<PassHistory>();
      trace_.afterPass = [this](const Graph& after, std::string_view pass) { history_->add(after, pass); };
    }
    if (savesReplay(task_)) replay_.emplace(compilation);
  }

  ~TracingWatch() override {
    if (replay_) replay_->onEnded(nullptr);
    Finished finished{task_, id_, startNanos_, trace_, code_, outcome_};
    if (code_ != nullptr && printsAssembly(*task_.method)) printAssembly(*code_, trace_);
    if (event_log::isWanted()) event_log::noteCompilation(finished);
    if (report::isGathering()) report::addCompilation(finished, std::move(history_));
  }

  void onParsed() override {
    if (replay_) replay_->onParsed();
  }
  void onGenerated(const CodeImage& image) override {
    if (replay_) replay_->onEnded(&image);
  }
  void onInstalled(const CompiledMethod& code) override { code_ = &code; }

 private:
  const CompileTask& task_;
  int id_;
  const Checked<>& outcome_;
  int64_t startNanos_ = log::uptimeNanos();
  const CompiledMethod* code_ = nullptr;
  Trace trace_;
  std::unique_ptr<PassHistory> history_;
  std::optional<ReplaySaver> replay_;
};

void watchIfWanted(NewCompilation& compilation) {
  const CompileTask& task = compilation.task;
  if (printsInlining(*task.method) || printsAssembly(*task.method) || event_log::isWanted() || savesReplay(task))
    compilation.watches.push_back(std::make_unique<TracingWatch>(compilation));
}

}  // namespace

void followCompilers() {
  static std::once_flag once;
  std::call_once(once, [] {
    compiler_events::trapped.listen(event_log::noteTrap);
    compiler_events::deoptimized.listen(event_log::noteDeoptimization);
    compiler_events::retired.listen(event_log::noteRetirement);
    events::collectionEnded.listen(
        [](const WorldStopped& /*world*/, const CollectionReport& report) { event_log::noteCollection(report); });
  });
}

Checked<> saveProfile(const std::string& path) {
  return updateProfileFile(path, currentProfiles(), !flags::LoadProfile.empty());
}

Checked<> checkFiles() {
  for (auto [flag, path] : {std::pair("SaveProfile", flags::SaveProfile), std::pair("Report", flags::Report)}) {
    if (!path.empty()) MOKA_TRY(namingOption(flag, path, checkCanReplace(path)));
  }
  if (flags::EventLog.empty()) return {};
  return namingOption("EventLog", flags::EventLog, checkCanWrite(flags::EventLog));
}

Checked<> start() {
  compiler_events::compilationBegins.listen(watchIfWanted);
  if (!flags::SaveProfile.empty() || !flags::Report.empty()) events::exiting.listen(writeFiles);
  if (!flags::EventLog.empty()) MOKA_TRY(namingOption("EventLog", flags::EventLog, event_log::open()));
  if (!flags::SaveReplays.empty())
    MOKA_TRY(namingOption("SaveReplays", flags::SaveReplays, ReplaySaver::prepareFolder()));
  if (!flags::Report.empty()) {
    MOKA_TRY(namingOption("Report", flags::Report, report::start()));
    CodePositions::areWanted = true;  // So that a sample shows which inlined method it is in.
  }
  if (event_log::isWanted()) followCompilers();
  if (!flags::SaveProfile.empty() && tiering == nullptr) warn("-XX:SaveProfile writes nothing when no compiler is on");
  if (!flags::LoadProfile.empty() && tiering != nullptr) loadProfiles();
  return {};
}

}  // namespace moka::jit::workbench
