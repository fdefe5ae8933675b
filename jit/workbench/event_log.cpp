#include "jit/workbench/event_log.h"

#include <unistd.h>

#include <cstring>
#include <nlohmann/json.hpp>

#include "jit/base/output.h"
#include "jit/workbench/files.h"
#include "jit/workbench/report.h"
#include "jit/workbench/workbench.h"
#include "runtime/base/host.h"
#include "runtime/base/log.h"
#include "runtime/base/mutex.h"
#include "runtime/object/heap_history.h"

namespace moka::jit::workbench::event_log {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kVersion = 1;

Mutex fileMutex{LockRank::Leaf};
std::FILE* file = nullptr;

double milliseconds(int64_t nanos) {
  int64_t micros = nanos / 1000;
  return static_cast<double>(micros) / 1000;
}

Json newEvent(const char* kind, int64_t nanos = log::uptimeNanos()) {
  Json event;
  event["event"] = kind;
  event["ms"] = milliseconds(nanos);
  return event;
}

void addMethod(Json& event, int id, const Method& method, int level) {
  event["id"] = id;
  event["method"] = standardText(method.shortName());
  event["level"] = level;
}

void addPlace(Json& event, const Method* method, int bci) {
  int line = method != nullptr ? method->lineAt(std::max(bci, 0)) : -1;
  event["in"] = method != nullptr ? Json(standardText(method->shortName())) : Json();
  event["bci"] = bci;
  event["line"] = line >= 0 ? Json(line) : Json();
}

bool isLogged(const Method* method) {
  return !flags::EventLog.empty() && (method == nullptr || matchesPrintFilter(*method));
}

// Appends to the log, and closes it with a warning if that fails. Each write consists of whole lines, so the log of a
// process that is killed can still be read.
void write(const std::string& lines) {
  std::lock_guard lock(fileMutex);
  if (file == nullptr) return;
  int error = host::write(file, lines);
  if (error == 0) return;
  warn(fmt::format("-XX:EventLog stops, as it cannot write {}: {}", flags::EventLog, host::describeWriteError(error)));
  std::fclose(std::exchange(file, nullptr));
}

// Sends an event to the log and to the report. `details` are further lines, which only the log gets.
void publish(const Json& event, const Method* method, const std::string& details = "") {
  std::string line = event.dump();
  if (isLogged(method)) write(line + "\n" + details);
  if (report::isGathering()) report::addEvent(line);
}

// Returns a line for each inlining decision, allocation and loop of the compilation.
std::string decisionsOf(const Finished& compilation) {
  std::string lines;
  auto newDecision = [&](const char* kind, PositionId at) {
    Json event = newEvent(kind, compilation.startNanos);
    addMethod(event, compilation.id, *compilation.task.method, compilation.task.level);
    addPlace(event, compilation.trace.positions[at].method, compilation.trace.positions[at].bci);
    return event;
  };
  for (const CallDecision& call : compilation.trace.calls) {
    Json event = newDecision("inlining", call.position);
    event["depth"] = call.depth;
    event["callee"] = standardText(call.callee->shortName());
    event["callee_bytes"] = call.callee->codeLength;
    event["inlined"] = call.isInlined;
    event["reason"] = call.reason;
    lines += event.dump() + "\n";
  }
  for (const AllocationFate& allocation : compilation.trace.allocations) {
    Json event = newDecision("allocation", allocation.position);
    event["class"] = standardText(allocation.className);
    event["fate"] = allocation.fate;
    event["reason"] = standardText(allocation.reason);
    lines += event.dump() + "\n";
  }
  for (const LoopOutcome& loop : compilation.trace.loops) {
    Json event = newDecision("loop", loop.position);
    event["vectorized"] = loop.isVectorized;
    event["reason"] = loop.isVectorized ? Json() : Json(loop.obstacle);
    lines += event.dump() + "\n";
  }
  return lines;
}

Json eventAbout(const char* kind, const CompiledMethod& code) {
  Json event = newEvent(kind);
  addMethod(event, code.id, *code.method, code.level);
  return event;
}

size_t usedBytes(const PoolUsages& pools) {
  size_t used = 0;
  for (const HeapUsage& pool : pools) used += pool.used;
  return used;
}

}  // namespace

Checked<> open() {
  file = std::fopen(std::string(flags::EventLog).c_str(), "we");
  if (file == nullptr) return Problem{std::strerror(errno)};
  Json event = newEvent("start");
  event["format"] = "moka-events";
  event["version"] = kVersion;
  event["pid"] = getpid();
  write(event.dump() + "\n");
  return {};
}

void noteCompilation(const Finished& compilation) {
  const CompileTask& task = compilation.task;
  bool isRefused = !compilation.outcome;
  Json event = newEvent("compilation", compilation.startNanos);
  addMethod(event, compilation.id, *task.method, task.level);
  event["descriptor"] = standardText(task.method->descriptor);
  event["loop_bci"] = task.isOsr() ? Json(task.osrBci) : Json();
  event["duration_ms"] = milliseconds(log::uptimeNanos() - compilation.startNanos);
  event["outcome"] = compilation.code != nullptr ? "installed" : isRefused ? "refused" : "discarded";
  event["reason"] = isRefused ? Json(standardText(compilation.outcome.error().message)) : Json();
  event["bytecode_bytes"] = task.method->codeLength;
  event["code_bytes"] = compilation.code != nullptr ? compilation.code->image.size : 0;
  publish(event, task.method, isLogged(task.method) ? decisionsOf(compilation) : "");
}

void noteTrap(const CompiledMethod& code, const TrapSite& trap) {
  if (!isWanted()) return;
  Json event = eventAbout("trap", code);
  addPlace(event, trap.method, trap.bci);
  event["reason"] = nameOf(static_cast<TrapReason>(trap.reason));
  publish(event, code.method);
}

void noteDeoptimization(const CompiledMethod& code, const Scope& innermost) {
  if (!isWanted()) return;
  Json event = eventAbout("deoptimization", code);
  addPlace(event, innermost.method, innermost.bci);
  publish(event, code.method);
}

void noteRetirement(const CompiledMethod& code) {
  if (isWanted()) publish(eventAbout("retirement", code), code.method);
}

void noteCollection(const CollectionReport& collection) {
  if (!isWanted()) return;
  Json event = newEvent("collection", collection.startNanos);
  event["duration_ms"] = milliseconds(collection.endNanos - collection.startNanos);
  constexpr const char* kKinds[] = {"young", "full", "cycle"};
  event["kind"] = kKinds[static_cast<int>(collection.kind)];
  event["cause"] = std::string(collection.cause);
  event["bytes_before"] = usedBytes(collection.before);
  event["bytes_after"] = usedBytes(collection.after);
  publish(event, nullptr);
}

}  // namespace moka::jit::workbench::event_log
