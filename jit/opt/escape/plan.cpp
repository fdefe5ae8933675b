// Decides where each object can be virtual; plan.h explains the terms.
//
// Every name starts out virtual. A use that needs a real object makes the name real in that block. That spreads
// forwards to every block where the name is live, and backwards until a Checkpoint, where the object can be allocated
// late, or until its definition. A name changes at most twice in each block, so the work is bounded however deeply
// loops nest.
//
// Storing a reference counts as an escape, even into a virtual object. Once that outer object has been removed, the
// next round sees the reference as a plain value. Objects that refer to each other in a cycle have no outermost one,
// and so are handled together.
#include "jit/opt/escape/plan.h"

#include <algorithm>

#include "jit/ir/value_facts.h"
#include "jit/opt/counted_loop.h"
#include "jit/opt/escape/allocations.h"
#include "jit/opt/memory_effects.h"
#include "jit/opt/use_counts.h"
#include "runtime/base/flags.h"

namespace moka::jit::escape {
namespace {

constexpr size_t kMaxNames = 512;
constexpr size_t kMaxLinks = 32;  // The most stores in one block that are searched for cycles.
// A family is left alone if it would still allocate this share of its objects.
constexpr double kMostStillAllocated = 0.8;
constexpr int kMostAddedAllocations = 3;
// A phi that mostly holds existing objects is left alone, as loading their fields early would cost more than is saved.
constexpr double kLeastNewAmongExisting = 0.05;

constexpr uint64_t bit(size_t index) { return uint64_t{1} << index; }

// A store of one new object into another, in the block that makes both.
struct Link {
  Node* store;
  Node* holder;
  Node* value;
};

// Whether a chain of links leads from one object to the other. `seen` has a bit for each link that has been followed.
bool leadsTo(std::span<const Link> links, const Node* from, const Node* to, uint64_t& seen) {
  for (size_t i = 0; i < links.size() && from != to; i++) {
    if (links[i].holder != from || (seen & bit(i)) != 0) continue;
    seen |= bit(i);
    if (leadsTo(links, links[i].value, to, seen)) return true;
  }
  return from == to;
}

class Planner {
 public:
  Planner(Graph& graph, Plan& plan) : graph_(graph), plan_(plan) {}

  // The allocations that flow into a phi and are still in use after it, which keeps both from being virtual. A plan
  // that leaves them out may take them for existing objects, and a later round then removes them too.
  std::vector<Node*> sharedStarts;

  bool run(std::span<Node* const> leftOut) {
    if (!findAllocations(leftOut)) return false;
    LoopForest forest(graph_);
    estimateFrequencies(graph_, forest);
    scanBlocks(forest);
    addPhis();
    findLiveness();
    for (Name& name : plan_.names) {
      if (name.node->op == Op::Phi && !canMerge(name)) makeReal(name, name.node->block, Name::kRealAtEntry);
    }
    findSharedStarts();
    findEscapes();
    checkCycles();
    propagateEscapes();
    return keepProfitableFamilies();
  }

 private:
  struct Change {
    Name* name;
    Block* block;
    Name::Status status;
  };
  // What optimising a family would gain and cost. The first three are block frequencies.
  struct Balance {
    double removed = 0;  // Of the allocations that go.
    // Of the allocations that are added where an object escapes.
    double added = 0;
    // Of the edges on which an existing object enters a phi, and its fields must be loaded.
    double existing = 0;
    int addedSites = 0;
  };

  Name* nameIn(Node* value) const { return value->type == Type::Ref ? plan_.find(skipRefines(value)) : nullptr; }

  Name& addName(Node* node, Family* family) {
    Name& name = plan_.names.emplace_back();
    name.node = node;
    name.family = family;
    name.status.resize(graph_.blocks.size());
    plan_.byNode[node->id] = &name;
    return name;
  }

  bool needsObject(const Node& allocation, const Node& user, size_t input) const {
    return user.op == Op::Store && input != 0 ? !isInCycle(&user) : needsRealObject(graph_, allocation, user, input);
  }

  bool isInCycle(const Node* store) const { return std::ranges::find(cycles_, store, &Link::store) != cycles_.end(); }

  void findCycles(Block* block) {
    std::vector<Link> links;
    for (Node* node : block->nodes) {
      if (node->op != Op::Store || links.size() == kMaxLinks) continue;
      Link link{node, skipRefines(node->input(0)), skipRefines(node->input(2))};
      auto isMadeHere = [&](Node* object) { return isAllocation(object) && object->block == block; };
      if (isMadeHere(link.holder) && isMadeHere(link.value)) links.push_back(link);
    }
    for (const Link& link : links) {
      if (uint64_t seen = 0; leadsTo(links, link.value, link.holder, seen)) cycles_.push_back(link);
    }
  }

  // Gives a name to each allocation that does not escape within its own block, and returns whether there is any. Most
  // do escape there, so for most methods the analysis ends with this one walk.
  bool findAllocations(std::span<Node* const> leftOut) {
    std::vector<Node*> found;
    for (Block* block : graph_.blocks) {
      size_t first = found.size();
      for (Node* node : block->nodes) {
        if (isAllocation(node) && found.size() < kMaxNames && canBeVirtual(graph_, *node) &&
            std::ranges::count(leftOut, node) == 0)
          found.push_back(node);
      }
      if (first == found.size()) continue;
      findCycles(block);
      for (Node* user : block->nodes) {
        for (size_t i = 0; i < user->inputs.size(); i++) {
          Node* object = skipRefines(user->input(i));
          if (!isAllocation(object)) continue;
          auto entry = std::find(found.begin() + static_cast<ptrdiff_t>(first), found.end(), object);
          if (entry != found.end() && needsObject(*object, *user, i)) found.erase(entry);
        }
      }
    }
    if (!found.empty()) plan_.byNode.resize(graph_.nodeCount());
    for (Node* node : found) {
      Family& family = plan_.families.emplace_back();
      family.prototype = node;
      if (node->op == Op::Box) family.fields.push_back(node->access);
      addName(node, &family);
    }
    return !found.empty();
  }

  // Finds the Checkpoints and LoopEntries, the blocks that may write any memory, and the fields that are stored to
  // after construction.
  void scanBlocks(LoopForest& forest) {
    plan_.checkpoints.resize(graph_.blocks.size());
    plan_.loopEntries.resize(graph_.blocks.size());
    hasBarrier_.resize(graph_.blocks.size());
    for (Block* block : graph_.blocks) {
      for (Node* node : block->nodes) {
        if (node->op == Op::Checkpoint && plan_.checkpoints[block->id] == nullptr) plan_.checkpoints[block->id] = node;
        if (changedBy(node) == kAliasAny) hasBarrier_[block->id] = true;
        if (node->op != Op::Store || node->access.alias < kAliasFirstField) continue;
        Node* object = skipRefines(node->input(0));
        if (object->op != Op::New || object->block != block) reassignedFields_.push_back(node->access.alias);
      }
    }
    for (const Loop& loop : forest.loops()) {
      Node* entry = loopEntryOf(loop);
      if (entry != nullptr) plan_.loopEntries[loop.preheader->id] = entry;
    }
  }

  // Gives a name to each phi that a name flows into. The phi joins the family of its first named input, and the
  // families of its other inputs are merged with that one if they have the same shape. Last, finds each phi's
  // Alternative.
  void addPhis() {
    std::vector<Node*> phis;
    for (Block* block : graph_.blocks) {
      std::ranges::copy_if(block->phis, std::back_inserter(phis), [](Node* phi) { return phi->type == Type::Ref; });
    }
    for (bool grew = true; std::exchange(grew, false);) {
      for (Node* phi : phis) {
        auto input = std::ranges::find_if(phi->inputs, [&](Node* value) { return nameIn(value) != nullptr; });
        if (plan_.find(phi) != nullptr || input == phi->inputs.end()) continue;
        phis_.push_back(&addName(phi, nameIn(*input)->family));
        grew = true;
      }
    }
    for (Name* phi : phis_) {
      for (Node* input : phi->node->inputs) {
        Name* other = nameIn(input);
        if (other != nullptr && haveSameShape(*other->family->prototype, *phi->family->prototype)) {
          unite(other->family, phi->family);
        }
      }
    }
    for (bool grew = true; std::exchange(grew, false);) {
      for (Name* phi : phis_) {
        for (Node* input : phi->node->inputs) {
          Alternative alternative = nameIn(input) != nullptr       ? nameIn(input)->alternative
                                    : skipRefines(input)->isNull() ? Alternative::Null
                                                                   : Alternative::Existing;
          grew |= alternative > phi->alternative;
          phi->alternative = std::max(phi->alternative, alternative);
        }
      }
    }
  }

  void unite(Family* from, Family* to) {
    for (Name& name : plan_.names) {
      if (name.family == from && from != to) name.family = to;
    }
  }

  void markLive(Name& name, Block* use) {
    for (blocks_.assign(1, use); !blocks_.empty();) {
      Block* block = blocks_.back();
      blocks_.pop_back();
      if (block == name.node->block || name.is(Name::kLiveIn, block)) continue;
      name.status[block->id] |= Name::kLiveIn;
      blocks_.insert(blocks_.end(), block->predecessors.begin(), block->predecessors.end());
    }
  }

  void findLiveness() {
    for (Block* block : graph_.blocks) {
      uint32_t visit = graph_.newVisit();
      auto use = [&](Node* value) {
        if (Name* name = nameIn(value)) markLive(*name, block);
      };
      for (Node* node : block->nodes) {
        std::ranges::for_each(node->inputs, use);
        forEachUnvisitedValue(node->state, visit, use);
      }
    }
    for (Name* phi : phis_) {
      for (size_t i = 0; i < phi->node->inputs.size(); i++) {
        if (Name* input = nameIn(phi->node->input(i))) markLive(*input, phi->node->block->predecessors[i]);
      }
    }
  }

  // Whether an existing object that flows into a phi can be treated as one of the family, by loading its fields on the
  // way in. Its exact class must be known, or be checked by a guard before a loop.
  bool canJoin(const Family& family, const Node* existing, const Block* from) const {
    if (family.prototype->op == Op::NewArray) return false;
    RefType type = existing->refType;
    Class* klass = family.prototype->refType.klass;
    if (type == RefType{klass, true, true}) return true;
    Node* entry = plan_.loopEntries[from->id];
    return entry != nullptr && isInstance(graph_.classes, type, klass) != false &&
           (!type.exact || type.klass == klass) && !graph_.classes.hasFailed(blameLoop(entry, TrapReason::Carried));
  }

  // Whether the phi can be virtual. Each new object that flows into it must not stay live under its old name or enter a
  // second phi, because a store through one name would not be seen through the other.
  bool canMerge(const Name& phi) const {
    Block* block = phi.node->block;
    for (size_t i = 0; i < phi.node->inputs.size(); i++) {
      Node* value = phi.node->input(i);
      Name* input = nameIn(value);
      if (input == nullptr) {
        if (!skipRefines(value)->isNull() && !canJoin(*phi.family, value, block->predecessors[i])) return false;
        continue;
      }
      auto takesIt = [&](Node* other) { return skipRefines(other->input(i)) == input->node; };
      if (input->family != phi.family || input->is(Name::kLiveIn, block) ||
          std::ranges::count_if(block->phis, takesIt) > 1) {
        return false;
      }
    }
    return true;
  }

  void findSharedStarts() {
    for (const Name* phi : phis_) {
      for (Node* value : phi->node->inputs) {
        const Name* input = nameIn(value);
        if (input != nullptr && input->node->op != Op::Phi && input->is(Name::kLiveIn, phi->node->block))
          sharedStarts.push_back(input->node);
      }
    }
  }

  // Whether the field of an existing object cannot change while the family is live. It is loaded once, before the phi,
  // and that value then replaces this load.
  bool staysTheSame(const Family& family, const Node& load) const {
    Alias field = load.access.alias;
    if (field < kAliasFirstField || load.access.ordering != Ordering::Plain ||
        std::ranges::count(reassignedFields_, field) != 0)
      return false;
    return graph_.classes.isFinalField(field) || std::ranges::none_of(phis_, [&](const Name* phi) {
             return phi->family == &family && std::ranges::any_of(graph_.blocks, [&](const Block* block) {
                      return hasBarrier_[block->id] && (block == phi->node->block || phi->is(Name::kLiveIn, block));
                    });
           });
  }

  // Records the field that a load or a store touches. Returns false if the name cannot stay virtual.
  bool noteAccess(Name& name, const Node& access) {
    Family& family = *name.family;
    std::optional<Access> field = fieldAt(graph_, *family.prototype, access);
    if (!field) return true;  // It reads the class or the length, which are constants.
    size_t index = family.indexOf(*field);
    if (index == kMaxFields) return false;
    if (index == family.fields.size()) family.fields.push_back(*field);
    if (access.op == Op::Store && access.block != name.node->block) name.changingFields |= bit(index);
    if (access.op == Op::Load && field->type == MemoryType::HeapRef) referenceLoads_.push_back(&access);
    if (name.alternative != Alternative::Existing) return true;
    family.fieldsReadFromExisting |= bit(index);
    return access.op == Op::Load && staysTheSame(family, access);
  }

  static bool canElideLocks(const Name& name, const FrameState* state) {
    for (; state != nullptr; state = state->caller) {
      if (state->locks().size() > kMaxElidedLocks) return false;
    }
    return name.alternative != Alternative::Existing;
  }

  // Returns whether the name can stay virtual at this use, and records the fields that the use needs.
  bool admit(Name& name, const Node& user, size_t input) {
    if (needsObject(*name.family->prototype, user, input)) return false;
    if (user.op == Op::Load || user.op == Op::Store) return input != 0 || noteAccess(name, user);
    if (isLocking(user)) return canElideLocks(name, user.state);
    if (!compares(user, input) || name.alternative == Alternative::None) return true;
    Node* other = user.input(1 - input);
    return skipRefines(other)->isNull() || (nameIn(other) == nullptr && other->refType.nonNull);
  }

  void findEscapes() {
    for (Block* block : graph_.blocks) {
      bool passedCheckpoint = false;
      for (Node* user : block->nodes) {
        passedCheckpoint |= user->op == Op::Checkpoint;
        for (size_t i = 0; i < user->inputs.size(); i++) {
          Name* name = nameIn(user->input(i));
          if (name == nullptr || admit(*name, *user, i)) continue;
          makeReal(*name, block, passedCheckpoint ? Name::kRealAtExit : Name::kRealAtEntry);
        }
      }
    }
  }

  // Makes the objects of a cycle real unless its links are never read or changed and none of the objects flows into a
  // phi. For the cycles that remain, an object is live wherever the one that refers to it is.
  void checkCycles() {
    for (const Link& link : cycles_) {
      Name* holder = plan_.find(link.holder);
      Name* value = plan_.find(link.value);
      auto readsIt = [&](const Node* load) { return skipRefines(load->input(0)) == link.holder; };
      auto isRelated = [&](const Name* phi) { return phi->family == holder->family; };
      bool isFixed = holder != nullptr && value != nullptr && !changesReferences(*holder) &&
                     std::ranges::none_of(referenceLoads_, readsIt) && std::ranges::none_of(phis_, isRelated);
      if (!isFixed) giveUpOn(link);
    }
    for (bool grew = true; std::exchange(grew, false);) {
      for (const Link& link : cycles_) {
        Name* holder = plan_.find(link.holder);
        Name* value = plan_.find(link.value);
        for (size_t i = 0; holder != nullptr && value != nullptr && i < graph_.blocks.size(); i++) {
          grew |= (holder->status[i] & ~value->status[i] & Name::kLiveIn) != 0;
          value->status[i] |= holder->status[i] & Name::kLiveIn;
        }
      }
    }
  }

  static bool changesReferences(const Name& name) {
    for (size_t i = 0; i < name.family->fields.size(); i++) {
      if ((name.changingFields & bit(i)) != 0 && name.family->fields[i].type == MemoryType::HeapRef) return true;
    }
    return false;
  }

  void giveUpOn(const Link& link) {
    for (Node* object : {link.holder, link.value}) {
      if (Name* name = plan_.find(object)) makeReal(*name, object->block, Name::kRealAtEntry);
    }
  }

  void makeReal(Name& name, Block* block, Name::Status where) {
    if (name.is(where, block)) return;
    name.status[block->id] |= where;
    changes_.push_back({&name, block, where});
  }

  // Whether the object can be allocated at the block's Checkpoint. That is not done while it is locked, because its
  // lock would then be taken out of the program's order.
  bool canMaterialize(const Name& name, const Block* block) const {
    const Node* checkpoint = plan_.checkpoints[block->id];
    if (checkpoint == nullptr || block == name.node->block || !flags::PartialEscapeAnalysis) return false;
    for (const FrameState* state = checkpoint->state; state != nullptr; state = state->caller) {
      if (std::ranges::count(state->locks(), name.node) != 0) return false;
    }
    return true;
  }

  // The name is real at the block's end. So it is real in the successors, and at the block's start too unless it can be
  // allocated here.
  void spreadFromExit(Name& name, Block* block) {
    if (!canMaterialize(name, block)) makeReal(name, block, Name::kRealAtEntry);
    for (const Link& link : cycles_) {
      if (link.holder == name.node || link.value == name.node) giveUpOn(link);
    }
    for (Block* successor : block->successors) {
      if (name.is(Name::kLiveIn, successor)) makeReal(name, successor, Name::kRealAtEntry);
      for (Node* phi : successor->phis) {
        if (nameIn(phi->input(successor->indexOfPredecessor(block))) != &name) continue;
        makeReal(*plan_.find(phi), successor, Name::kRealAtEntry);
      }
    }
  }

  // The name is real at the block's start. So it is real at its end, and at the end of each predecessor.
  void spreadFromEntry(Name& name, Block* block) {
    makeReal(name, block, Name::kRealAtExit);
    if (block == name.node->block && name.node->op != Op::Phi) return;
    for (size_t i = 0; i < block->predecessors.size(); i++) {
      Name* before = block == name.node->block ? nameIn(name.node->input(i)) : &name;
      if (before != nullptr) makeReal(*before, block->predecessors[i], Name::kRealAtExit);
    }
  }

  void propagateEscapes() {
    while (!changes_.empty()) {
      auto [name, block, status] = changes_.back();
      changes_.pop_back();
      if (status == Name::kRealAtExit) {
        spreadFromExit(*name, block);
      } else {
        spreadFromEntry(*name, block);
      }
    }
  }

  Balance balanceOf(const Family& family) const {
    Balance balance;
    for (const Name& name : plan_.names) {
      Block* home = name.node->block;
      if (name.family != &family || name.is(Name::kRealAtEntry, home)) continue;
      if (name.node->op != Op::Phi) {
        balance.removed += home->frequency;
        balance.addedSites--;
      }
      for (size_t i = 0; name.node->op == Op::Phi && i < home->predecessors.size(); i++) {
        Node* input = name.node->input(i);
        if (nameIn(input) == nullptr && !skipRefines(input)->isNull())
          balance.existing += home->predecessors[i]->frequency;
      }
      for (const Block* block : graph_.blocks) {
        if (!name.materializesIn(block)) continue;
        balance.added += block->frequency;
        balance.addedSites++;
      }
    }
    return balance;
  }

  // Drops from the plan the families that gain too little, and the names that are never virtual. Returns whether any
  // family is left.
  bool keepProfitableFamilies() {
    std::vector<const Family*> paying;
    for (const Family& family : plan_.families) {
      Balance balance = balanceOf(family);
      if (balance.added < balance.removed * kMostStillAllocated && balance.addedSites <= kMostAddedAllocations &&
          balance.removed >= balance.existing * kLeastNewAmongExisting) {
        paying.push_back(&family);
      }
    }
    for (Name& name : plan_.names) {
      if (name.is(Name::kRealAtEntry, name.node->block) || std::ranges::count(paying, name.family) == 0) {
        plan_.byNode[name.node->id] = nullptr;
      }
    }
    return !paying.empty();
  }

  Graph& graph_;
  Plan& plan_;
  std::vector<Name*> phis_;
  std::vector<Link> cycles_;
  std::vector<const Node*> referenceLoads_;
  std::vector<Alias> reassignedFields_;  // Stored to, other than into an object that was just made.
  std::vector<bool> hasBarrier_;         // By block id.
  std::vector<Change> changes_;
  std::vector<Block*> blocks_;
};

}  // namespace

size_t Family::indexOf(const Access& field) const { return std::ranges::find(fields, field) - fields.begin(); }

bool makePlan(Graph& graph, Plan& plan) {
  Planner planner(graph, plan);
  if (planner.run({})) return true;
  if (planner.sharedStarts.empty()) return false;
  plan = {};
  return Planner(graph, plan).run(planner.sharedStarts);
}

}  // namespace moka::jit::escape
