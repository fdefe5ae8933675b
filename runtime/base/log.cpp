// Parses -Xlog settings, keeps the list of outputs, and sends each message to the outputs that have selected it.
#include "runtime/base/log.h"

#include <chrono>
#include <vector>

#include "runtime/base/log_output.h"
#include "runtime/base/mutex.h"
#include "runtime/base/problem.h"
#include "runtime/base/text.h"

namespace moka::log {
namespace {

// Each level includes those before it.
constexpr std::string_view kLevels[] = {"off", "error", "warning", "info", "debug", "trace"};

struct MessageKind {
  std::string_view tagSet;
  std::string_view level = "info";
};

// In the order of Tag.
constexpr MessageKind kMessageKinds[] = {
    {"gc"},
    {"gc,init"},
    {"gc,start"},
    {"gc,phases"},
    {"gc,promotion"},
    {"gc,heap"},
    {"gc,heap", "debug"},
    {"gc,metaspace"},
    {"gc,cpu"},
    {"gc,age", "debug"},
    {"gc,age", "trace"},
    {"gc,freelist", "debug"},
    {"gc,classhisto", "trace"},
    {"gc,heap,exit"},
    {"class,load"},
    {"class,init"},
    {"class,unload"},
    {"redefine,class,load"},
    {"codecache"},
    {"safepoint"},
    {"aot"},
    {"aot", "debug"},
};

// All of HotSpot's tags. A selection may name any of them, even one for which Moka has no messages, so that existing
// command lines keep working.
constexpr std::string_view kKnownTags =
    "add age alloc annotation aot arguments array attach barrier biasedlocking blocks bot breakpoint bytecode cause "
    "cds census class classhisto cleanup codecache compaction compilation condy constantpool constraints container "
    "continuations coops cpu cset data datacreation dcmd decoder defaultmethods deoptimization dependencies director "
    "dump dynamic ergo event exceptions exit fastlock finalizer fingerprint free freelist gc handshake hashtables "
    "heap heapdump humongous ihop iklass indy init inlinecache inlining install interpreter itables jfr jit jmethod "
    "jni jvmci jvmti lambda library link liveness load loader logging malloc map mark marking membername memops "
    "metadata metaspace methodcomparator methodhandles methodtrace mirror mmu module monitorinflation "
    "monitormismatch monitortable native nestmates nmethod nmt normalize numa objecttagging obsolete oldobject oom "
    "oopmap oops oopstorage os owner page pagesize parser patch path perf periodic phases plab placeholders preempt "
    "preorder preview promotion protectiondomain ptrqueue purge record redefine ref refine region reloc remset "
    "resolve safepoint sampling scavenge sealed setting smr stackbarrier stackmap stacktrace stackwalk start startup "
    "startuptime state stats streaming stringdedup stringtable stubs subclass survivor suspend sweep symboltable "
    "system table task thread throttle time timer tlab tracking training trimnative unload unmap unshareable update "
    "valuebasedclasses verification verify vmmutex vmoperation vmthread vtables vtablestubs workgang ";

const auto startTime = std::chrono::steady_clock::now();

Mutex outputMutex(LockRank::Leaf);
std::vector<Output> outputs;

// Finds the output, or adds it. The caller holds outputMutex.
Output& outputNamed(std::string_view name) {
  auto found = std::ranges::find(outputs, name, &Output::name);
  if (found != outputs.end()) return *found;
  return outputs.emplace_back(name);
}

void updateEnabledTags() {
  uint32_t all = 0;
  for (const Output& output : outputs) all |= output.tags;
  enabledTags = all;
}

// Whether a message's tags, such as "gc,heap", are the ones that a selection names, such as "gc+heap". `allowsMore`
// stands for a * after the selection, with which the message may have other tags too.
bool matches(std::string_view tagSet, std::string_view names, bool allowsMore) {
  if (!allowsMore && std::ranges::count(tagSet, ',') != std::ranges::count(names, '+')) return false;
  while (!names.empty()) {
    if (!listHas(tagSet, ',', takeUntil(names, '+'))) return false;
  }
  return true;
}

// Applies one selection, "TAG[+TAG...][*][=LEVEL]", to a mask that has a bit for each Tag. Returns the new mask.
Checked<uint32_t> applySelection(std::string_view selection, uint32_t mask) {
  std::string_view names = takeUntil(selection, '=');
  std::string_view level = selection.empty() ? "info" : selection;
  const std::string_view* finest = std::ranges::find(kLevels, level);
  if (finest == std::end(kLevels)) return problem("'{}' is not a log level", level);
  if (names == "all") names = "*";
  bool allowsMore = names.ends_with('*');
  if (allowsMore) names.remove_suffix(1);
  for (std::string_view rest = names; !rest.empty();) {
    std::string_view name = takeUntil(rest, '+');
    if (!listHas(kKnownTags, ' ', name)) return problem("'{}' is not one of the tags; see -Xlog:help", name);
  }
  for (size_t i = 0; i < std::size(kMessageKinds); i++) {
    bool isOn = std::ranges::find(kLevels, kMessageKinds[i].level) <= finest;
    if (matches(kMessageKinds[i].tagSet, names, allowsMore)) mask = isOn ? mask | 1U << i : mask & ~(1U << i);
  }
  return mask;
}

// Removes the OUTPUT part from the front of a setting, and returns it in the form of Output::name(). A colon between
// double quotes is part of the path.
std::string takeOutputName(std::string_view& setting) {
  std::string name;
  for (bool isQuoted = false; !setting.empty();) {
    char c = setting.front();
    setting.remove_prefix(1);
    if (c == ':' && !isQuoted) break;
    if (c == '"') {
      isQuoted = !isQuoted;
    } else {
      name.push_back(c);
    }
  }
  if (name.empty() || name == "#0") return "stdout";
  if (name == "#1") return "stderr";
  return name == "stdout" || name == "stderr" || name.starts_with("file=") ? name : "file=" + name;
}

// Applies "[SELECTIONS][:[OUTPUT][:[DECORATORS][:OPTIONS]]]".
Checked<> addSelections(std::string_view setting) {
  std::string_view selections = takeUntil(setting, ':');
  Output& output = outputNamed(takeOutputName(setting));
  uint32_t mask = output.tags;
  MOKA_TRY(output.setDecorators(takeUntil(setting, ':')));
  if (selections.empty()) selections = "all";
  while (!selections.empty()) mask = MOKA_TRY(applySelection(takeUntil(selections, ','), mask));
  MOKA_TRY(output.setRotation(setting));
  output.tags = mask;
  return {};
}

}  // namespace

void setEnabled(Tag tag, bool on) {
  std::lock_guard lock(outputMutex);
  Output& output = outputNamed("stdout");
  uint32_t bit = 1U << static_cast<int>(tag);
  output.tags = on ? output.tags | bit : output.tags & ~bit;
  updateEnabledTags();
}

Checked<> configure(std::string_view setting) {
  std::lock_guard lock(outputMutex);
  if (setting == "disable") {
    for (Output& output : outputs) output.tags = 0;
  } else if (!listHas("async async:drop async:stall", ' ', setting)) {
    MOKA_TRY(addSelections(setting));
  }
  updateEnabledTags();
  return {};
}

Checked<> openFiles() {
  std::lock_guard lock(outputMutex);
  for (Output& output : outputs) {
    if (Checked<> opened = output.open(); !opened) return problem("Invalid -Xlog option: {}", opened.error().message);
  }
  return {};
}

void reset() {
  std::lock_guard lock(outputMutex);
  outputs.clear();
  updateEnabledTags();
}

std::string help() {
  std::string sets;
  for (const MessageKind& kind : kMessageKinds) sets += fmt::format("\n              {}={}", kind.tagSet, kind.level);
  std::ranges::replace(sets, ',', '+');
  return fmt::format(
      "-Xlog:disable, or -Xlog[:[SELECTIONS][:[OUTPUT][:[DECORATORS][:OPTIONS]]]]\n"
      "SELECTIONS  TAG[+TAG...][*][=LEVEL],... or all. These have messages:{}\n"
      "LEVEL       off, error, warning, info, debug or trace.\n"
      "OUTPUT      stdout, stderr or file=PATH, in which %p is the process id and %t the time of the start\n"
      "DECORATORS  none, or any of time, utctime, uptime, timemillis, uptimemillis, timenanos, uptimenanos,\n"
      "            hostname, pid, tid, level and tags\n"
      "OPTIONS     filecount=N,filesize=SIZE: keep N older files of that size; by default 5 of 20m\n",
      sets);
}

int64_t uptimeNanos() { return std::chrono::nanoseconds(std::chrono::steady_clock::now() - startTime).count(); }

void writeLine(Tag tag, fmt::string_view format, fmt::format_args args) {
  std::string message = fmt::vformat(format, args);
  const MessageKind& kind = kMessageKinds[static_cast<int>(tag)];
  std::lock_guard lock(outputMutex);
  for (Output& output : outputs) {
    if ((output.tags >> static_cast<int>(tag) & 1) != 0) output.write(kind.level, kind.tagSet, message);
  }
}

}  // namespace moka::log
