#include "jit/workbench/pass_history.h"

#include <utility>

#include "jit/ir/printer.h"

namespace moka::jit::workbench {
namespace {

// Hashes everything that a node's printed line depends on, so that an unchanged node need not be printed again.
size_t fingerprintOf(const Node& node) {
  size_t hash = std::hash<std::string_view>()({reinterpret_cast<const char*>(&node), sizeof node});
  auto mix = [&](uint64_t value) { hash = std::rotl(hash ^ value, 29) * 0x9E3779B97F4A7C15; };
  auto mixValue = [&](const Node* value) { mix(reinterpret_cast<uintptr_t>(value)); };
  for (const Node* input : node.inputs) mixValue(input);
  if (node.state != nullptr) {
    forEachSlot(*node.state, mixValue);
    mix(node.state->elidedLocks);
  }
  if (node.isTerminator()) {
    for (const Block* successor : node.block->successors) mix(successor->id);
    for (float probability : node.block->probabilities) mix(std::bit_cast<uint32_t>(probability));
  }
  return hash;
}

}  // namespace

uint32_t PassHistory::lineFor(const Graph& graph, const Node& node) {
  Printed& last = printed_[node.id];
  size_t fingerprint = fingerprintOf(node);
  bool isNew = last.line == Printed().line;
  if (std::exchange(last.fingerprint, fingerprint) == fingerprint && !isNew) return last.line;
  std::string text = lineOf(graph, node);
  if (!isNew && text == lines[last.line].text) return last.line;
  lines.push_back({std::move(text), graph.trace->positionOf(&node), static_cast<int32_t>(node.id)});
  return last.line = lines.size() - 1;
}

uint32_t PassHistory::headingFor(const Block& block) {
  auto [entry, isNew] = headings_.try_emplace(&block);
  std::string text = headingOf(block);
  if (!isNew && lines[entry->second].text == text) return entry->second;
  int32_t number = isNew ? -static_cast<int32_t>(headings_.size()) : lines[entry->second].node;
  lines.push_back({std::move(text), kNoPosition, number});
  return entry->second = lines.size() - 1;
}

void PassHistory::add(const Graph& graph, std::string_view pass) {
  printed_.resize(graph.nodeCount());
  std::vector<uint32_t> listing;
  listing.reserve(previous_.size());
  for (const Block* block : graph.blocks) {
    listing.push_back(headingFor(*block));
    for (const Node* phi : block->phis) listing.push_back(lineFor(graph, *phi));
    for (const Node* node : block->nodes) listing.push_back(lineFor(graph, *node));
  }
  listings.push_back({pass, listing == previous_ ? std::vector<uint32_t>() : listing});
  previous_ = std::move(listing);
}

size_t PassHistory::close() {
  printed_ = decltype(printed_)();
  headings_ = decltype(headings_)();
  previous_ = decltype(previous_)();
  size_t bytes = 0;
  for (const Line& line : lines) bytes += sizeof line + line.text.capacity();
  for (const Listing& listing : listings) bytes += listing.lines.size() * sizeof(uint32_t);
  return bytes;
}

}  // namespace moka::jit::workbench
