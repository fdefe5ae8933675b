#include "jit/frontend/switch_builder.h"

#include <algorithm>
#include <map>

#include "jit/ir/cfg.h"

namespace moka::jit {
namespace {

constexpr size_t kLeastRangesForTable = 5;
constexpr int64_t kMostSlotsPerRange = 8;

double weightOf(std::span<const KeyRange> ranges) {
  double total = 0;
  for (const KeyRange& range : ranges) total += range.weight;
  return total;
}

bool fitsTable(std::span<const KeyRange> ranges) {
  return ranges.size() >= kLeastRangesForTable &&
         ranges.back().high - ranges[0].low < kMostSlotsPerRange * static_cast<int64_t>(ranges.size());
}

}  // namespace

void SwitchBuilder::build(std::span<const KeyRange> ranges) {
  if (!b_.isReachable()) return;
  if (ranges.size() == 1) return paths[ranges[0].target].push_back({std::exchange(b_.block, nullptr)});
  double total = weightOf(ranges);
  auto inner = ranges.subspan(1, ranges.size() - 2);
  if (ranges.size() == 3 && ranges[0].target == ranges[2].target) return buildInner(ranges, inner, total);
  if (fitsTable(ranges)) return buildTable(ranges, total);
  if (fitsTable(inner) && ranges[0].target == ranges.back().target) return buildInner(ranges, inner, total);

  size_t split = 1;
  double below = ranges[0].weight;
  // Split where the two halves are equally likely, but leave each at least an eighth of the ranges, so that the
  // recursion stays shallow.
  for (; split < ranges.size() - 1 - ranges.size() / 8; split++) {
    if (split > ranges.size() / 8 && below + ranges[split].weight / 2 > total / 2) break;
    below += ranges[split].weight;
  }
  Block* above = b_.continueIf({Cond::Lt, key_, constant(ranges[split].low)}, static_cast<float>(below / total));
  build(ranges.first(split));
  b_.block = above;
  build(ranges.subspan(split));
}

// Handles ranges whose first and last have the same target: one unsigned comparison separates those two from the inner
// ones.
void SwitchBuilder::buildInner(std::span<const KeyRange> ranges, std::span<const KeyRange> inner, double total) {
  int64_t low = inner[0].low;
  int64_t width = inner.back().high - low;
  Condition isInside = width == 0 ? Condition{Cond::Eq, key_, constant(low)}
                                  : Condition{Cond::BelowEq, b_.binary(Op::Sub, key_, low), constant(width)};
  paths[ranges[0].target].push_back({b_.continueIf(isInside, static_cast<float>(weightOf(inner) / total))});
  build(inner);
}

void SwitchBuilder::buildTable(std::span<const KeyRange> ranges, double total) {
  Node* node = b_.graph.newNode(Op::Switch, Type::Void, {b_.binary(Op::Sub, key_, ranges[0].low)});
  node->table = b_.graph.newArray<uint32_t>(ranges.back().high - ranges[0].low + 1);
  Block* from = b_.block;
  b_.terminate(node);
  std::map<size_t, uint32_t> successorOf;
  for (const KeyRange& range : ranges) {
    auto [entry, isNew] = successorOf.try_emplace(range.target, from->successors.size());
    if (isNew) {
      addEdge(from, b_.graph.newBlock(), 0);
      paths[range.target].push_back({from->successors.back()});
    }
    float& probability = from->probabilities[entry->second] += static_cast<float>(range.weight / total);
    from->successors[entry->second]->frequency = from->frequency * probability;
    std::ranges::fill(node->table.subspan(range.low - ranges[0].low, range.high - range.low + 1), entry->second);
  }
}

}  // namespace moka::jit
