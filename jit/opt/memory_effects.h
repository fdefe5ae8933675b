// Which memory a node or a loop may change.
#pragma once

#include <algorithm>
#include <vector>

#include "jit/ir/loops.h"

namespace moka::jit {

// The alias class that a node may change, as later loads must assume: kAliasImmutable for none, kAliasAny for all.
inline Alias changedBy(const Node* node) {
  if (node->op == Op::Fence && node->get<payload::Fence>() == FenceKind::Publish) return kAliasImmutable;
  if (node->has(kBarrier) || node->access.ordering == Ordering::Ordered) return kAliasAny;
  return node->has(kWrites) ? node->reach() : kAliasImmutable;
}

// The alias classes that any node of a loop may write.
class ChangedMemory {
 public:
  explicit ChangedMemory(const Loop& loop) {
    for (Block* block : loop.blocks) {
      for (Node* node : block->nodes) {
        Alias alias = changedBy(node);
        if (alias != kAliasImmutable && !lists(alias)) aliases_.push_back(alias);
      }
    }
  }

  bool includes(Alias alias) const {
    if (alias == kAliasImmutable) return false;
    return alias == kAliasAny ? !aliases_.empty() : lists(kAliasAny) || lists(alias);
  }

 private:
  bool lists(Alias alias) const { return std::ranges::find(aliases_, alias) != aliases_.end(); }

  std::vector<Alias> aliases_;
};

}  // namespace moka::jit
