#include "jit/opt/escape/report.h"

#include <fmt/core.h>

#include <algorithm>

#include "jit/base/output.h"
#include "jit/ir/trace.h"
#include "jit/opt/escape/allocations.h"
#include "runtime/base/flags.h"

namespace moka::jit::escape {

Report::Report(Graph& graph)
    : graph_(graph), isWanted_((flags::PrintEscapeAnalysis && graph.isWatched) || graph.trace != nullptr) {}

Report::Entry& Report::entryOf(const Node* allocation) {
  auto entry = std::ranges::find(entries_, allocation, &Entry::allocation);
  if (entry != entries_.end()) return *entry;
  entries_.emplace_back().allocation = allocation;
  return entries_.back();
}

void Report::noteRemoved(const Family* family, const Node* allocation) {
  if (!isWanted_) return;
  Entry& entry = entryOf(allocation);
  entry.family = family;
  entry.isRemoved = true;
}

void Report::noteCopy(const Family* family, const Node* copy) {
  if (!isWanted_) return;
  newCopies_.emplace_back(family, entries_.size());
  entryOf(copy).isCopy = true;
}

void Report::endRound() {
  for (Entry& entry : entries_) {
    for (auto [family, copy] : newCopies_) {
      if (family == entry.family) entry.copies.push_back(copy);
    }
    entry.family = nullptr;
  }
  newCopies_.clear();
}

void Report::noteLeft(const Node* allocation, bool isOnStack, std::string reason) {
  Entry& entry = entryOf(allocation);
  entry.isOnStack = isOnStack;
  entry.reason = std::move(reason);
}

// The int[] that passes the lengths of a multi-dimensional array is the compiler's own, and is left out of the report.
void Report::noteRuntimeAllocations() {
  if (!isWanted_) return;
  for (const Block* block : graph_.blocks) {
    for (const Node* call : block->nodes) {
      if (call->op != Op::CallRuntime || !call->refType.exact) continue;
      if (call->input(0) != graph_.address(call->refType.klass)) continue;
      bool takesLengths = call->inputs.size() > 1;
      if (takesLengths) entryOf(skipRefines(call->input(1))).isCopy = true;
      noteLeft(call, false, takesLengths ? "has several dimensions" : "has a finalizer");
    }
  }
}

std::string Report::placeOf(const FrameState& state) const {
  int line = graph_.classes.lineOf(state.method, std::max(state.bci, 0));
  std::string method = graph_.classes.nameOf(state.method);
  return line >= 0 ? fmt::format("{} line {}", method, line) : fmt::format("{} bci {}", method, state.bci);
}

std::string Report::describeUse(const Node& user, size_t input) const {
  Alias alias = user.access.alias;
  switch (user.op) {
    case Op::Call: {
      const Node* callee = user.input(0);
      return fmt::format(
          "passed to {} at {}",
          callee->isAddress() ? graph_.classes.nameOf(callee->asPointer<Method>()) : "a method that is not known",
          placeOf(*user.state));
    }
    case Op::CallRuntime: return "thrown, or passed to the VM";
    case Op::CallLeaf: return "passed to an intrinsic";
    case Op::Return: return "returned";
    case Op::Phi:
    case Op::Select: return compares(user, input) ? "compared by identity" : "merged with another reference";
    case Op::MonitorEnter:
    case Op::MonitorExit: return "locked";
    case Op::Load:
    case Op::Store:
      if (input == 0 && alias == kAliasVm) return "asked for its identity hash";
      if (input == 0) return alias == kAliasAny ? "accessed through Unsafe" : "indexed by a variable";
      if (alias >= kAliasFirstField) return "stored in " + graph_.classes.nameOfField(alias);
      if (alias == kAliasVm) return "kept by a reachability fence";
      return alias == kAliasAny ? "stored through Unsafe" : "stored in an array";
    default: return compares(user, input) ? "compared by identity" : "used through Unsafe";
  }
}

// Finds an allocation that remains for this site, either the original or a copy, and prefers one in the heap. nullptr
// if there is none.
const Report::Entry* Report::findSurvivor(const Entry& entry) const {
  const Entry* survivor = entry.reason.empty() ? nullptr : &entry;
  for (size_t copy : entry.copies) {
    const Entry* other = findSurvivor(entries_[copy]);
    if (other != nullptr && (survivor == nullptr || survivor->isOnStack)) survivor = other;
  }
  return survivor;
}

void Report::print() const {
  std::vector<std::string> lines;
  for (const Entry& entry : entries_) {
    if (entry.isCopy) continue;
    const Entry* survivor = findSurvivor(entry);
    const char* fate = survivor == nullptr   ? "scalar"
                       : survivor->isOnStack ? "stack"
                       : entry.isRemoved     ? "partial"
                                             : "heap";
    Class* klass = entry.allocation->refType.klass;
    std::string className = klass != nullptr ? graph_.classes.nameOf(klass) : "array";
    std::string reason = survivor != nullptr ? survivor->reason : "does not escape";
    std::string line =
        fmt::format("{:<7} {} at {} in {} (level {}): {}\n", fate, className, placeOf(*entry.allocation->state),
                    graph_.classes.nameOf(graph_.method), graph_.level, reason);
    // Unrolling and inlining repeat a site.
    if (std::ranges::find(lines, line) != lines.end()) continue;
    lines.push_back(line);
    if (Trace* trace = graph_.trace) {
      trace->allocations.push_back({trace->positionOf(entry.allocation), className, fate, reason});
    }
  }
  if (!flags::PrintEscapeAnalysis || !graph_.isWatched) return;
  for (const std::string& line : lines) printText(line);
}

}  // namespace moka::jit::escape
