// Splits a switch into comparisons and jump tables, and collects the paths to each target.
#pragma once

#include <span>
#include <vector>

#include "jit/ir/builder.h"

namespace moka::jit {

// Consecutive keys with one target.
struct KeyRange {
  int64_t low;
  int64_t high;
  size_t target;
  double weight;
};

class SwitchBuilder {
 public:
  SwitchBuilder(Builder& b, Node* key, size_t targetCount) : paths(targetCount), b_(b), key_(key) {}

  std::vector<std::vector<Arrival>> paths;  // By target.

  // Builds the search among the ranges, which are sorted. The key must be known to lie in one of them.
  void build(std::span<const KeyRange> ranges);

 private:
  Node* constant(int64_t value) { return b_.graph.constant(Type::I32, value); }
  void buildInner(std::span<const KeyRange> ranges, std::span<const KeyRange> inner, double total);
  void buildTable(std::span<const KeyRange> ranges, double total);

  Builder& b_;
  Node* key_;
};

}  // namespace moka::jit
