#include "jit/workbench/workbench.h"

#include <fmt/core.h>

#include "jit/policy/code_listing.h"
#include "jit/policy/compile_log.h"
#include "jit/policy/driver.h"
#include "jit/workbench/events.h"
#include "jit/workbench/files.h"
#include "jit/workbench/pass_history.h"
#include "jit/workbench/profile_replay.h"
#include "jit/workbench/report.h"
#include "jit/workbench/sampler.h"
#include "runtime/base/log.h"
#include "runtime/base/process_flags.h"
#include "runtime/base/workbench_flags.h"
#include "runtime/code/tiering.h"
#include "runtime/object/heap_history.h"

namespace moka::jit::workbench {
namespace {

std::string cannotWrite(std::string_view flag, std::string_view path, const std::string& fault) {
  return fault.empty() ? "" : fmt::format("-XX:{} cannot write {}: {}", flag, path, fault);
}

void writeFiles(Thread& /*self*/) {
  static std::atomic_flag isDone;
  if (isDone.test_and_set()) return;
  auto write = [](std::string_view flag, std::string_view path, const std::string& content) {
    if (std::string fault = cannotWrite(flag, path, replaceFile(path, content)); !fault.empty()) warn(fault);
  };
  if (!flags::SaveProfile.empty() && tiering != nullptr) write("SaveProfile", flags::SaveProfile, currentProfiles());
  if (!flags::Report.empty()) write("Report", flags::Report, report::finish());
}

// Which methods will be the hottest is not known yet, so without a filter all optimised code is a candidate.
bool wantsDumps(const Task& task) {
  if (flags::Report.empty()) return false;
  return flags::PrintFilter.empty() ? task.level >= std::min(topLevel(), 3) : matchesPrintFilter(*task.method);
}

}  // namespace

std::string start() {
  for (auto [flag, path] : {std::pair("SaveProfile", flags::SaveProfile), std::pair("Report", flags::Report)}) {
    if (path.empty()) continue;
    if (std::string fault = checkCanReplace(path); !fault.empty()) return cannotWrite(flag, path, fault);
    writeExitFiles = writeFiles;
  }
  if (!flags::EventLog.empty()) {
    if (std::string fault = events::open(); !fault.empty()) return cannotWrite("EventLog", flags::EventLog, fault);
  }
  if (events::areWanted()) heap_history::recorder = events::noteCollection;
  if (!flags::Report.empty()) sampler::start();
  if (!flags::SaveProfile.empty() && tiering == nullptr) warn("-XX:SaveProfile writes nothing when no compiler is on");
  if (!flags::LoadProfile.empty() && tiering != nullptr) loadProfiles();
  return {};
}

Watch::Watch(const Task& task, int id, Graph& graph, const std::string& failure)
    : task_(task), id_(id), failure_(failure) {
  bool prints = (flags::PrintInlining || flags::PrintAssembly) && matchesPrintFilter(*task.method);
  if (!prints && !events::areWanted()) return;
  sampler::markCompilerThread();
  startNanos_ = log::uptimeNanos();
  trace_ = std::make_unique<Trace>();
  graph.trace = trace_.get();
  trace_->keepsLlvm = wantsDumps(task);
  trace_->marksCode = trace_->keepsLlvm || (prints && flags::PrintAssembly);
  if (!trace_->keepsLlvm) return;
  history_ = std::make_unique<PassHistory>();
  trace_->afterPass = [this](const Graph& after, std::string_view pass) { history_->add(after, pass); };
}

Watch::~Watch() {
  if (trace_ == nullptr) return;
  Finished finished{task_, id_, startNanos_, *trace_, code_, failure_};
  if (code_ != nullptr && flags::PrintAssembly && matchesPrintFilter(*task_.method)) printAssembly(*code_, *trace_);
  if (events::areWanted()) events::noteCompilation(finished);
  if (!flags::Report.empty()) report::addCompilation(finished, std::move(history_));
}

}  // namespace moka::jit::workbench
