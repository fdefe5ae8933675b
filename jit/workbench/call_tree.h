// A tree of the stacks that samples have found. Stacks that begin alike share their nodes.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <unordered_map>
#include <vector>

namespace moka::jit::workbench::report {

class CallTree {
 public:
  using NodeId = uint32_t;  // An index into `nodes`. A parent comes before its children.
  static constexpr NodeId kRoot = 0;
  static constexpr size_t kMostNodes = 1'000'000;

  struct Frame {
    enum class Kind : uint8_t { Method, Address, Label };

    Kind kind = Kind::Label;
    uint64_t value = 0;  // A MethodId, an address in native code, or the index of a text.

    bool operator==(const Frame&) const = default;
  };

  struct Node {
    NodeId parent = kRoot;
    Frame frame;
    uint32_t self = 0;                 // The samples that end here.
    std::array<uint32_t, 4> byType{};  // For a method, the samples that reach it, by its sampling::FrameType in them.
  };

  std::vector<Node> nodes{1};

  // Adds the child if it is new. Once the tree is full, a new child's samples count for the parent.
  NodeId child(NodeId parent, Frame frame) {
    Key key{parent, frame};
    if (auto known = children_.find(key); known != children_.end()) return known->second;
    if (nodes.size() == kMostNodes) return parent;
    nodes.push_back({parent, frame});
    return children_[key] = nodes.size() - 1;
  }

 private:
  using Key = std::pair<NodeId, Frame>;
  struct Hash {
    size_t operator()(const Key& key) const { return key.second.value * 0x9E3779B97F4A7C15 + key.first; }
  };

  std::unordered_map<Key, NodeId, Hash> children_;
};

}  // namespace moka::jit::workbench::report
