// Moves objects from the heap to the thread's object stack, and removes their locks.
//
// An object qualifies if no reference to it is ever stored, returned or thrown, here or in a callee. Each allocation
// site has one place in the frame's part of that stack, so the object from one turn of a loop must be dead before the
// next turn.
//
// An object may also be stored in a field of one stack object, its holder, which was made earlier in the same block.
// The loads of that field then count as uses of the object.
#include <algorithm>
#include <unordered_map>
#include <utility>

#include "jit/ir/loops.h"
#include "jit/ir/value_facts.h"
#include "jit/opt/escape/allocations.h"
#include "jit/opt/escape/steps.h"
#include "runtime/base/flags.h"

namespace moka::jit::escape {
namespace {

constexpr int64_t kMaxObjectBytes = 528;  // A header and 128 ints.
constexpr int64_t kMaxFrameBytes = 2048;
// A site that runs less often than this for each call stays in the heap, because every call pays a little to reserve
// the space.
constexpr double kLeastFrequency = 0.1;

struct Use {
  Node* object;
  Node* user;
  size_t input;
};

// What following all uses of an allocation has found.
struct Verdict {
  const char* obstacle = nullptr;  // Why it cannot go on the stack although it does not escape.
  // A use through which it may outlive the frame.
  const Use* escape = nullptr;
  // For the report: a use that kept it from being replaced by its fields.
  const Use* needsAddress = nullptr;
  const Use* lock = nullptr;
  const Node* storeInHolder = nullptr;

  bool isLocal() const { return obstacle == nullptr && escape == nullptr; }
};

class StackAllocator {
 public:
  StackAllocator(Graph& graph, Report& report) : graph_(graph), report_(report) {}

  void run() {
    findUses();
    std::vector<Node*> allocations;
    for (Block* block : graph_.blocks)
      std::ranges::copy_if(block->nodes, std::back_inserter(allocations), isAllocation);
    for (Node* allocation : allocations) decide(allocation);
  }

 private:
  void findUses() {
    for (Block* block : graph_.blocks) {
      for (const auto* list : {&block->phis, &block->nodes}) {
        for (Node* user : *list) {
          for (size_t i = 0; i < user->inputs.size() && user->op != Op::Refine; i++) {
            Node* object = skipRefines(user->input(i));
            bool mayBeNew = isAllocation(object) || object->op == Op::Phi || object->op == Op::Select ||
                            object->op == Op::Call ||
                            (object->op == Op::Load && object->access.alias >= kAliasFirstField);
            if (object->type == Type::Ref && mayBeNew) uses_.push_back({object, user, i});
          }
        }
      }
    }
    std::ranges::stable_sort(uses_, {}, [](const Use& use) { return use.object->id; });
  }

  std::span<const Use> usesOf(const Node* object) const {
    auto idOf = [](const Use& use) { return use.object->id; };
    return {std::ranges::lower_bound(uses_, object->id, {}, idOf),
            std::ranges::upper_bound(uses_, object->id, {}, idOf)};
  }

  // Whether the object is locked during the call. That lock cannot be removed: a class that is loaded during the call
  // may override the callee, and then ask about the lock or publish the object.
  static bool isLockedAt(const Node& call, const Node& allocation) {
    for (const FrameState* state = call.state; state != nullptr; state = state->caller) {
      if (std::ranges::count(state->locks(), &allocation) != 0) return true;
    }
    return false;
  }

  // What one use does with the object. Returned means that the user's own value may be the object. Analysing a callee
  // is expensive, so the first look, without `asksCallees`, assumes that callees only borrow it.
  ArgumentUse classify(const Node& allocation, const Use& use, bool asksCallees) {
    const Node& user = *use.user;
    if (compares(user, use.input)) return ArgumentUse::Borrowed;
    switch (user.op) {
      case Op::Phi:
      case Op::Select: return ArgumentUse::Returned;
      case Op::Call:
        if (isLockedAt(user, allocation)) return ArgumentUse::Kept;
        if (!asksCallees) return ArgumentUse::Borrowed;
        return graph_.classes.useOfArgument(user, {use.input - 1, allocation.refType.klass});
      case Op::Load:
      case Op::Store:
      case Op::AtomicCas:
      case Op::AtomicAdd:
      case Op::AtomicSwap: return use.input == 0 ? ArgumentUse::Borrowed : ArgumentUse::Kept;
      case Op::CallLeaf:
      case Op::InstanceOf:
      case Op::Publish:
      case Op::MonitorEnter:
      case Op::MonitorExit: return ArgumentUse::Borrowed;
      default: return ArgumentUse::Kept;
    }
  }

  static bool needsAddress(const Use& use) {
    const Node& user = *use.user;
    if (user.op == Op::Load || user.op == Op::Store) {
      return !unrefined(user.input(1))->isConst() || user.access.alias == kAliasVm;
    }
    return user.op != Op::InstanceOf && user.op != Op::Publish && !compares(user, use.input);
  }

  static bool canElide(const Node& locking) {
    const FrameState* state = locking.state;
    return flags::EliminateLocks && (state == nullptr || state->locks().size() <= kMaxElidedLocks);
  }

  // Whether the use stores the allocation in a field of a stack object that can be its holder.
  bool storesInHolder(const Node& allocation, const Use& use) const {
    const Node& store = *use.user;
    if (store.op != Op::Store || use.object != &allocation || allocation.op == Op::Box ||
        store.access.alias < kAliasFirstField)
      return false;
    const Node* holder = skipRefines(store.input(0));
    return holder->block == allocation.block && holderNames_.contains(holder);
  }

  // Adds to `names` the loads that may take the allocation out of its holder again. Returns a use of the holder through
  // which the allocation may escape, or nullptr.
  const Use* followHolder(const Node& allocation, const Node& store, bool asksCallees, std::vector<Node*>& names) {
    const Node* holder = skipRefines(store.input(0));
    Alias field = store.access.alias;
    for (const Node* name : holderNames_.at(holder)) {
      for (const Use& use : usesOf(name)) {
        Node& user = *use.user;
        if (user.op == Op::Call) {
          LentObject content{use.input - 1, holder->refType.klass, allocation.refType.klass, field};
          if (asksCallees && graph_.classes.useOfArgument(user, content) == ArgumentUse::Kept) return &use;
        } else if (user.op == Op::CallLeaf || (user.has(kReads) && user.access.alias == kAliasAny)) {
          return &use;
        } else if (user.op == Op::Load && user.access.alias == field) {
          names.push_back(&user);
        }
      }
    }
    return nullptr;
  }

  // Examines every use of the allocation, and of the phis, selects and call results that may be the same object.
  // Those are left in `names`.
  Verdict follow(Node* allocation, bool asksCallees, std::vector<Node*>& names) {
    Verdict verdict;
    names = {allocation};
    for (size_t next = 0; next < names.size(); next++) {
      for (const Use& use : usesOf(names[next])) {
        if (verdict.storeInHolder == nullptr && storesInHolder(*allocation, use)) {
          verdict.storeInHolder = use.user;
          verdict.needsAddress = &use;
          verdict.escape = followHolder(*allocation, *use.user, asksCallees, names);
          if (verdict.escape != nullptr) return verdict;
          continue;
        }
        ArgumentUse effect = classify(*allocation, use, asksCallees);
        if (effect == ArgumentUse::Kept || (isLocking(*use.user) && !canElide(*use.user))) {
          verdict.escape = &use;
          return verdict;
        }
        if (isLocking(*use.user)) {
          verdict.lock = &use;
        } else if (verdict.needsAddress == nullptr && needsAddress(use)) {
          verdict.needsAddress = &use;
        }
        if (effect != ArgumentUse::Returned || std::ranges::count(names, use.user) != 0) continue;
        // A phi at or before the allocation's block can only be reached through a back edge.
        if (use.user->op == Op::Phi && use.user->block->id <= allocation->block->id) {
          verdict.obstacle = "still in use on the loop's next turn";
        }
        names.push_back(use.user);
      }
    }
    // A lock can be removed only if each frame state names the allocation itself, and not a phi that may hold another
    // object.
    if (names.size() > 1 || verdict.storeInHolder != nullptr) verdict.escape = verdict.lock;
    return verdict;
  }

  // Removes the locking of the object, and marks it in frame states so that deoptimisation takes the lock.
  void elideLocks(Node* allocation) {
    uint32_t visit = graph_.newVisit();
    for (Block* block : graph_.blocks) {
      std::erase_if(block->nodes,
                    [&](Node* node) { return isLocking(*node) && skipRefines(node->input(0)) == allocation; });
      for (Node* node : block->nodes) {
        for (FrameState* state = node->state; state != nullptr && state->visit != visit; state = state->caller) {
          state->visit = visit;
          for (size_t i = 0; i < state->locks().size(); i++) {
            if (state->locks()[i] == allocation) state->elidedLocks |= 1 << i;
          }
        }
      }
    }
  }

  // The stack space to reserve, or 0 if the object cannot fit. An array of variable length gets up to kMaxObjectBytes,
  // and goes to the heap at run time when it is longer.
  int64_t bytesFor(const Node& allocation) const {
    Range length = allocation.op == Op::NewArray ? rangeOf(allocation.input(1)) : Range{0, 0};
    auto sizeAt = [&](int64_t count) {
      return graph_.classes.plainSizeOf(allocation.refType.klass, static_cast<int32_t>(std::max<int64_t>(count, 0)));
    };
    return sizeAt(length.low) <= kMaxObjectBytes ? std::min(sizeAt(length.high), kMaxObjectBytes) : 0;
  }

  const char* obstacleToStack(const Node& allocation) {
    if (!flags::UseStackAllocation) return "stack allocation is off";
    if (bytesFor(allocation) == 0) return "too large, or special to the collector";
    if (graph_.objectStackBytes + bytesFor(allocation) > kMaxFrameBytes) return "the frame has no more room";
    if (!std::exchange(hasFrequencies_, true)) {
      LoopForest forest(graph_);
      estimateFrequencies(graph_, forest);
    }
    return allocation.block->frequency < kLeastFrequency ? "rarely made" : nullptr;
  }

  void decide(Node* allocation) {
    std::vector<Node*> names;
    Verdict verdict = follow(allocation, false, names);
    const char* obstacle = nullptr;
    if (verdict.isLocal()) {
      obstacle = allocation->refType.exact ? obstacleToStack(*allocation) : "its class is not known";
      bool asksCallees =
          allocation->refType.exact && (obstacle == nullptr || verdict.lock != nullptr || report_.isWanted());
      if (asksCallees) verdict = follow(allocation, true, names);
      // A box may come from the cache that all threads share, so its lock must stay.
      if (allocation->op == Op::Box && verdict.lock != nullptr) obstacle = "locked";
      if (asksCallees && verdict.isLocal() && verdict.lock != nullptr && allocation->op != Op::Box)
        elideLocks(allocation);
    }
    if (verdict.isLocal() && obstacle == nullptr) {
      allocation->stackOffset = graph_.objectStackBytes;
      allocation->stackBytes = bytesFor(*allocation);
      graph_.objectStackBytes += allocation->stackBytes;
      if (verdict.storeInHolder != nullptr) {
        allocation->inputs.push_back(skipRefines(verdict.storeInHolder->input(0)));
      } else if (allocation->op == Op::New) {
        holderNames_[allocation] = std::move(names);
      }
    }
    if (report_.isWanted()) report_.noteLeft(allocation, allocation->stackBytes != 0, explain(verdict, obstacle));
  }

  std::string explain(const Verdict& verdict, const char* obstacle) const {
    if (verdict.escape != nullptr) return report_.describeUse(*verdict.escape->user, verdict.escape->input);
    if (verdict.obstacle != nullptr || obstacle != nullptr)
      return verdict.obstacle != nullptr ? verdict.obstacle : obstacle;
    const Use* use = verdict.needsAddress;
    return use != nullptr ? report_.describeUse(*use->user, use->input) : "does not escape";
  }

  Graph& graph_;
  Report& report_;
  std::vector<Use> uses_;  // Sorted by the id of the object.
  // For each stack object that can be a holder, the values that may refer to it.
  std::unordered_map<const Node*, std::vector<Node*>> holderNames_;
  bool hasFrequencies_ = false;
};

}  // namespace

void allocateOnStack(Graph& graph, Report& report) { StackAllocator(graph, report).run(); }

}  // namespace moka::jit::escape
