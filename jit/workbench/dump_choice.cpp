#include "jit/workbench/dump_choice.h"

#include <algorithm>
#include <set>

namespace moka::jit::workbench::report {
namespace {

constexpr size_t kHottestMethods = 20;
constexpr int kDumpsOfOneMethod = 3;
constexpr size_t kMainAllocators = 10;

// Returns the compilations that have dumps: the most sampled first, then the most optimised, then the latest.
std::vector<CompilationData*> byHeat(std::vector<CompilationData>& compilations, const Tally& tally) {
  std::vector<CompilationData*> order;
  for (CompilationData& compilation : compilations) {
    if (compilation.dump != nullptr) order.push_back(&compilation);
  }
  std::ranges::sort(order, std::greater(), [&](const CompilationData* compilation) {
    return std::tuple(tally.countIn(compilation->id), compilation->level, compilation->id);
  });
  return order;
}

// The ids of the code that has allocated most.
std::set<int> mainAllocators(const Tally& tally) {
  std::map<int, uint64_t> bytesByCode;
  for (const auto& [key, bytes] : tally.allocatedBytes) bytesByCode[key.codeId] += bytes;
  std::vector<std::pair<int, uint64_t>> most(std::min(bytesByCode.size(), kMainAllocators));
  std::partial_sort_copy(bytesByCode.begin(), bytesByCode.end(), most.begin(), most.end(),
                         [](const auto& first, const auto& second) { return first.second > second.second; });
  std::set<int> ids;
  for (auto [id, bytes] : most) ids.insert(id);
  return ids;
}

}  // namespace

size_t dropColdDumps(std::vector<CompilationData>& compilations, const Tally& tally, size_t mostBytes) {
  size_t kept = 0;
  for (CompilationData* compilation : byHeat(compilations, tally)) {
    if (kept + compilation->dump->bytes <= mostBytes) {
      kept += compilation->dump->bytes;
    } else {
      compilation->dump = nullptr;
    }
  }
  return kept;
}

void keepHottestDumps(std::vector<CompilationData>& compilations, const Tally& tally) {
  std::map<MethodId, uint32_t> heat;
  std::map<MethodId, std::pair<int, int>> best;
  for (const CompilationData& compilation : compilations) {
    heat[compilation.method] += tally.countIn(compilation.id);
    if (compilation.dump == nullptr) continue;
    best[compilation.method] = std::max(best[compilation.method], {compilation.level, compilation.id});
  }
  std::vector<CompilationData*> order = byHeat(compilations, tally);
  std::ranges::stable_sort(order, std::greater(), [&](const CompilationData* it) { return heat[it->method]; });
  std::map<MethodId, int> kept;
  std::set<int> allocators = mainAllocators(tally);
  for (CompilationData* compilation : order) {
    MethodId method = compilation->method;
    bool isHot = kept.contains(method) || kept.size() < kHottestMethods;
    if (isHot && (++kept[method] <= kDumpsOfOneMethod || best[method].second == compilation->id)) continue;
    if (!allocators.contains(compilation->id)) compilation->dump = nullptr;
  }
}

}  // namespace moka::jit::workbench::report
