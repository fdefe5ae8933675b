#include "jit/workbench/report.h"

#include <fmt/core.h>

#include <algorithm>

#include "jit/workbench/report_data.h"
#include "jit/workbench/workbench.h"
#include "runtime/base/flags.h"
#include "runtime/base/mutex.h"

namespace moka::jit::workbench::report {
namespace {

constexpr size_t kMaxEventBytes = size_t{32} << 20;
constexpr size_t kMaxDumpBytes = size_t{192} << 20;
// Without -XX:PrintFilter, only the hottest methods keep their dumps, and each only for a few compilations.
constexpr size_t kHottestMethods = 20;
constexpr int kDumpsOfOneMethod = 3;

class Gatherer {
 public:
  Mutex mutex{LockRank::Workbench};

  void addEvent(const std::string& json) {
    if (data_.events.size() > kMaxEventBytes) {
      data_.lostEvents++;
    } else {
      data_.events.append(data_.events.empty() ? "" : ",").append(json);
    }
  }

  void addCompilation(const Finished& finished, std::unique_ptr<PassHistory> history) {
    if (data_.lostEvents != 0) return;
    ids_.clear();
    const Trace& trace = finished.trace;
    auto placeOf = [&](PositionId id) {
      const Method& method = id != kNoPosition ? *trace.positions[id].method : *finished.task.method;
      return Place{idOf(method), trace.positions[id].bci, method.lineAt(trace.positions[id].bci), id};
    };
    CompilationData compilation{finished.id, finished.task.level, idOf(*finished.task.method), {}, {}, nullptr};
    for (const CallDecision& call : trace.calls) {
      compilation.calls.push_back(
          {placeOf(call.position), call.depth, idOf(*call.callee), call.isInlined, call.reason});
    }
    for (const AllocationFate& fate : trace.allocations)
      compilation.allocations.push_back({placeOf(fate.position), fate});
    if (history != nullptr) compilation.dump = dumpOf(finished, std::move(history));
    data_.compilations.push_back(std::move(compilation));
    if (dumpBytes_ > kMaxDumpBytes) dropColdDumps();
  }

  std::string finish() {
    sampler::stop();
    sampler::Samples samples = sampler::soFar();
    if (flags::PrintFilter.empty()) keepHottestDumps(samples);
    return pageFor(data_, samples);
  }

 private:
  // Returns the method's index in the report, and adds it if it is new. The key is both its address and its name: after
  // unloading an address may be reused, and several loaders may have methods of one name.
  MethodId idOf(const Method& method) {
    if (auto known = ids_.find(&method); known != ids_.end()) return known->second;
    std::string name = method.shortName();
    auto [entry, isNew] = idsByKey_.try_emplace(fmt::format("{} {}{}", lowAddress(&method), name, method.descriptor),
                                                data_.methods.size());
    if (isNew) data_.methods.push_back({name, std::string(method.descriptor), method.codeLength, {}});
    return ids_[&method] = entry->second;
  }

  std::unique_ptr<Dump> dumpOf(const Finished& finished, std::unique_ptr<PassHistory> history) {
    auto dump = std::make_unique<Dump>();
    for (const Position& position : finished.trace.positions) {
      const Method& method = position.method != nullptr ? *position.method : *finished.task.method;
      MethodId id = idOf(method);
      if (data_.methods[id].bytecode.empty()) data_.methods[id].bytecode = listBytecode(method);
      dump->positions.push_back({id, position.bci, position.caller});
    }
    dump->bytes = history->close() + dump->positions.size() * sizeof(Dump::Position);
    dump->history = std::move(history);
    dump->llvmLines = finished.trace.llvmLines;
    for (const ListingLine& line : dump->llvmLines) dump->bytes += sizeof line + line.text.size();
    if (finished.code != nullptr) {
      dump->code.emplace(finished.code->image, finished.trace);
      dump->bytes += dump->code->size();
    }
    dumpBytes_ += dump->bytes;
    return dump;
  }

  // Returns the compilations that have dumps: the most sampled first, then the most optimised, then the latest.
  std::vector<CompilationData*> byHeat(const sampler::Samples& samples) {
    std::vector<CompilationData*> order;
    for (CompilationData& compilation : data_.compilations) {
      if (compilation.dump != nullptr) order.push_back(&compilation);
    }
    std::ranges::sort(order, std::greater(), [&](const CompilationData* compilation) {
      return std::tuple(samples.countIn(compilation->id), compilation->level, compilation->id);
    });
    return order;
  }

  void dropColdDumps() {
    for (auto order = byHeat(sampler::soFar()); dumpBytes_ > kMaxDumpBytes / 2; order.pop_back()) {
      dumpBytes_ -= std::exchange(order.back()->dump, nullptr)->bytes;
    }
  }

  // Drops all dumps but those of the hottest methods. Each of these keeps its most sampled compilations, and also its
  // most optimised one, which may have come too late to be sampled.
  void keepHottestDumps(const sampler::Samples& samples) {
    std::map<MethodId, uint32_t> heat;
    std::map<MethodId, std::pair<int, int>> best;
    for (const CompilationData& compilation : data_.compilations) {
      heat[compilation.method] += samples.countIn(compilation.id);
      if (compilation.dump == nullptr) continue;
      best[compilation.method] = std::max(best[compilation.method], {compilation.level, compilation.id});
    }
    std::vector<CompilationData*> order = byHeat(samples);
    std::ranges::stable_sort(order, std::greater(), [&](const CompilationData* it) { return heat[it->method]; });
    std::map<MethodId, int> kept;
    for (CompilationData* compilation : order) {
      MethodId method = compilation->method;
      bool isHot = kept.contains(method) || kept.size() < kHottestMethods;
      if (isHot && (++kept[method] <= kDumpsOfOneMethod || best[method].second == compilation->id)) continue;
      dumpBytes_ -= std::exchange(compilation->dump, nullptr)->bytes;
    }
  }

  Data data_;
  size_t dumpBytes_ = 0;
  std::unordered_map<std::string, MethodId> idsByKey_;
  std::unordered_map<const Method*, MethodId> ids_;  // A cache for idOf(), valid during one addCompilation().
};

// The one Gatherer. It is never destroyed, because compiler threads still run while the process exits.
Gatherer& gatherer() {
  static Gatherer instance;
  return instance;
}

}  // namespace

void addEvent(const std::string& json) {
  std::lock_guard lock(gatherer().mutex);
  gatherer().addEvent(json);
}

void addCompilation(const Finished& compilation, std::unique_ptr<PassHistory> history) {
  std::lock_guard lock(gatherer().mutex);
  gatherer().addCompilation(compilation, std::move(history));
}

std::string finish() {
  std::lock_guard lock(gatherer().mutex);
  return gatherer().finish();
}

}  // namespace moka::jit::workbench::report
