// Carries out a Plan: replaces virtual objects by the values of their fields.
//
// It walks the blocks in order, and tracks the contents of each live name. A store updates the contents, a load is
// replaced by the value in them, and a frame state gets a description from which to rebuild the object. Where paths
// with different contents meet, each differing field gets a phi. Where the plan says that an object escapes, it is
// allocated and filled.
#include <algorithm>
#include <unordered_map>

#include "jit/ir/builder.h"
#include "jit/ir/cfg.h"
#include "jit/ir/value_facts.h"
#include "jit/opt/counted_loop.h"
#include "jit/opt/escape/allocations.h"
#include "jit/opt/escape/plan.h"
#include "jit/opt/escape/steps.h"
#include "runtime/code/code_image.h"
#include "runtime/object/object.h"

namespace moka::jit::escape {
namespace {

// The state of one object at one point: its presence, an existing object, and then every field of the family. Once the
// object is real, the presence is nullptr and only the reference is set. Blocks share contents, so a change must make a
// copy.
using Contents = std::span<Node*>;
constexpr size_t kPresence = 0;
constexpr size_t kReference = 1;
constexpr size_t kFirstField = ObjectRecipe::kFirstField;

bool isVirtual(Contents contents) { return contents[kPresence] != nullptr; }

class Replacer {
 public:
  Replacer(Graph& graph, Plan& plan, Report& report)
      : graph_(graph), plan_(plan), report_(report), b_(graph, nullptr), objectOf_(plan.byNode.size()) {
    for (Name& name : plan.names) {
      if (plan.find(name.node) == nullptr) continue;
      Tracked& object = objects_.emplace_back(name, graph.newNode(Op::Virtual, Type::Ref), graph.blocks.size());
      object.identity->refType = name.family->prototype->refType;
      object.identity->set<payload::Length>(lengthOf(*name.family->prototype));
      objectOf_[name.node->id] = &object;
    }
  }

  void run() {
    for (Block* block : graph_.blocks) rewriteBlock(block);
    for (Node* phi : realPhis_) {
      for (size_t i = 0; i < phi->inputs.size(); i++) {
        Tracked* object = objectIn(phi->input(i));
        if (object != nullptr) phi->inputs[i] = object->at(phi->block->predecessors[i])[kReference];
      }
    }
    for (const Merge& merge : merges_) fillPhis(merge);
    for (const Merge& merge : merges_) nameOnlyExisting(merge);
    for (const Choice& choice : choices_) branchAround(choice);
    if (!choices_.empty()) orderBlocks(graph_);
    graph_.applyReplacements();
  }

 private:
  struct Tracked {
    Tracked(Name& name, Node* identity, size_t blocks) : name(name), identity(identity), contents(blocks) {}

    Name& name;
    Node* identity;
    std::vector<Contents> contents;  // By block id: at the present node, or at the exit.

    Contents& at(const Block* block) { return contents[block->id]; }
  };
  // The new phis for one object at one block. Their inputs are filled in after all blocks have been rewritten.
  struct Merge {
    Tracked* object;
    Block* block;
    Contents phis;  // nullptr where there is none.
  };
  // A late allocation of a name that may instead hold null or an existing object. The nodes from `allocation` to `last`
  // must run only if `presence` says that the object is virtual, so branchAround() later puts them under a branch.
  struct Choice {
    Node* allocation;
    Node* last;
    Node* presence;
    Node* result;
  };

  Tracked* objectIn(Node* value) const {
    uint32_t id = skipRefines(value)->id;
    return id < objectOf_.size() ? objectOf_[id] : nullptr;
  }
  Tracked* virtualIn(Node* value) const {
    Tracked* object = objectIn(value);
    return object != nullptr && isVirtual(object->at(block_)) ? object : nullptr;
  }
  Node* presence(Presence value) { return graph_.i32(static_cast<int32_t>(value)); }

  Contents zeroed(const Family& family, Presence kind) {
    Contents contents = graph_.newArray<Node*>(kFirstField + family.fields.size());
    contents[kPresence] = presence(kind);
    contents[kReference] = graph_.null();
    for (size_t i = 0; i < family.fields.size(); i++) {
      contents[kFirstField + i] = graph_.constant(typeOf(family.fields[i].type), 0);
    }
    return contents;
  }

  Node* existingOrNull(Contents contents) {
    return b_.select({Cond::Eq, contents[kPresence], presence(Presence::Existing)}, contents[kReference],
                     graph_.null());
  }

  // Merges.

  Node* newPhi(Block* block, Type type) {
    Node* phi = block->phis.emplace_back(graph_.newNode(Op::Phi, type));
    phi->block = block;
    return phi;
  }

  // Replaces a phi of objects by a phi for each part of their contents.
  void defineByPhis(Tracked& object, Block* block) {
    Contents contents = object.at(block) = zeroed(*object.name.family, Presence::Virtual);
    Contents phis = graph_.newArray<Node*>(contents.size());
    Alternative alternative = object.name.alternative;
    for (size_t i = 0; i < contents.size(); i++) {
      if ((i == kPresence && alternative == Alternative::None) ||
          (i == kReference && alternative != Alternative::Existing)) {
        continue;
      }
      contents[i] = phis[i] = newPhi(block, contents[i]->type);
    }
    merges_.push_back({&object, block, phis});
  }

  // Sets an object's contents at the start of a block where it is live. A part gets a phi if the predecessors disagree
  // on it, or if a back edge may change it.
  void carryInto(Tracked& object, Block* block) {
    auto isDone = [&](const Block* predecessor) { return predecessor->id < block->id; };
    Contents first = object.at(block) = object.at(*std::ranges::find_if(block->predecessors, isDone));
    Contents phis;
    for (size_t i = 0; i < first.size() && block->predecessors.size() > 1; i++) {
      bool mayChange =
          i >= kFirstField ? (object.name.changingFields >> (i - kFirstField) & 1) != 0 : !isVirtual(first);
      auto differs = [&](Block* from) { return isDone(from) ? object.at(from)[i] != first[i] : mayChange; };
      if (first[i] == nullptr || std::ranges::none_of(block->predecessors, differs)) continue;
      if (phis.empty()) {
        phis = graph_.newArray<Node*>(first.size());
        object.at(block) = graph_.copyArray(first);
        merges_.push_back({&object, block, phis});
      }
      object.at(block)[i] = phis[i] = newPhi(block, first[i]->type);
      if (i == kReference) phis[i]->refType = object.name.node->refType;
    }
  }

  // Loads the contents of an existing object at the end of a block, on its way into a virtual phi. Before a loop its
  // class may be unknown, and guards then check that it is the family's.
  Contents readExisting(const Family& family, Node* existing, Block* from) {
    Contents contents = zeroed(family, skipRefines(existing)->isNull() ? Presence::Null : Presence::Existing);
    if (skipRefines(existing)->isNull()) return contents;
    Node* jump = from->terminator();
    from->nodes.pop_back();
    b_.block = from;
    RefType type = family.prototype->refType;
    if (existing->refType != type) {
      const Node* entry = plan_.loopEntries[from->id];
      auto expect = [&](Node* left, Cond cond, Node* right, RefType refined) {
        Node* guard = b_.add(Op::Guard, Type::Void, {left, right});
        guard->cond = cond;
        guard->trap = blameLoop(entry, TrapReason::Carried);
        guard->state = entry->state;
        existing = b_.refine(existing, guard, refined);
      };
      expect(existing, Cond::Ne, graph_.null(), {nullptr, false, true});
      Access header{.type = MemoryType::U32, .offset = Object::kClassOffset, .alias = kAliasImmutable};
      expect(b_.load(header, existing), Cond::Eq, graph_.address(type.klass), type);
    }
    contents[kReference] = existing;
    for (size_t i = 0; i < family.fields.size(); i++) {
      if ((family.fieldsReadFromExisting >> i & 1) != 0)
        contents[kFirstField + i] = b_.load(family.fields[i], existing);
    }
    append(from, jump);
    return contents;
  }

  void fillPhis(const Merge& merge) {
    Node* name = merge.object->name.node;
    for (size_t edge = 0; edge < merge.block->predecessors.size(); edge++) {
      Block* from = merge.block->predecessors[edge];
      Tracked* source = name->block == merge.block ? objectIn(name->input(edge)) : merge.object;
      Contents contents =
          source != nullptr ? source->at(from) : readExisting(*merge.object->name.family, name->input(edge), from);
      for (size_t i = 0; i < merge.phis.size(); i++) {
        if (merge.phis[i] != nullptr) merge.phis[i]->inputs.push_back(contents[i]);
      }
    }
  }

  // The existing object matters only while the presence says so. So if a phi can hold just one, that takes the place of
  // its phi, and no longer flows into any. A later round can then remove it.
  void nameOnlyExisting(const Merge& merge) {
    Node* phi = merge.phis[kReference];
    if (phi == nullptr || merge.object->name.node->block != merge.block) return;
    Node* only = nullptr;
    for (Node* input : phi->inputs) {
      if (input->isNull() || input == phi || input == only) continue;
      if (only != nullptr) return;
      only = input;
    }
    if (only != nullptr && isAllocation(only) && only->block != merge.block && only->block->dominates(merge.block))
      phi->replacement = only;
  }

  // Frame states.

  // What a frame state should hold in place of the value: the Virtual node of a virtual object, or else the real
  // reference.
  Node* inState(Node* value) {
    Tracked* object = value != nullptr ? objectIn(value) : nullptr;
    if (object == nullptr) return value;
    if (!isVirtual(object->at(block_))) return object->at(block_)[kReference];
    if (std::ranges::find(named_, object) == named_.end()) named_.push_back(object);
    return object->identity;
  }

  // Returns the frame with its objects replaced. To keep states shared, it reuses the frame if nothing changes, or its
  // last copy if that is equal.
  FrameState* rewriteFrame(FrameState* frame) {
    if (frame == nullptr) return nullptr;
    FrameState* caller = rewriteFrame(frame->caller);
    values_.clear();
    for (Node* value : frame->values) values_.push_back(inState(value));
    auto matches = [&](FrameState* it) { return it->caller == caller && std::ranges::equal(it->values, values_); };
    if (matches(frame)) return frame;
    FrameState*& copy = copies_[frame];
    if (copy != nullptr && matches(copy)) return copy;
    copy = graph_.newArray<FrameState>(1).data();
    *copy = *frame;
    copy->caller = caller;
    copy->values = graph_.copyArray(values_);
    for (size_t i = 0; i < copy->locks().size(); i++) {
      if (copy->locks()[i]->op == Op::Virtual) copy->elidedLocks |= 1 << i;
    }
    return copy;
  }

  // Describes the object's present contents for a frame state. Fields that are zero are left out.
  VirtualObject describe(Tracked& object) {
    Contents contents = object.at(block_);
    size_t count = std::ranges::count_if(contents.subspan(kFirstField), [](Node* value) { return !value->isConst(0); });
    VirtualObject described{object.identity, graph_.newArray<Node*>(kFirstField + count),
                            graph_.newArray<Access>(count)};
    for (size_t i = 0, next = 0; i < contents.size(); i++) {
      if (i >= kFirstField && contents[i]->isConst(0)) continue;
      if (i >= kFirstField) described.fields[next - kFirstField] = object.name.family->fields[i - kFirstField];
      described.values[next++] = inState(contents[i]);
    }
    return described;
  }

  // Rewrites a chain of frames, and attaches a description of each virtual object that it refers to, directly or
  // through another.
  FrameState* rewriteState(FrameState* state) {
    named_.clear();
    FrameState* frame = rewriteFrame(state);
    std::vector<VirtualObject> objects(state->virtualObjects.begin(), state->virtualObjects.end());
    bool changed = frame != state;
    for (VirtualObject& object : objects) {
      if (std::ranges::none_of(object.values, [&](Node* value) { return objectIn(value) != nullptr; })) continue;
      object.values = graph_.copyArray(object.values);
      for (Node*& value : object.values) value = inState(value);
      changed = true;
    }
    if (!changed) return state;
    while (objects.size() < state->virtualObjects.size() + named_.size()) {
      objects.push_back(describe(*named_[objects.size() - state->virtualObjects.size()]));
    }
    if (objects.empty()) return frame;
    FrameState* result = graph_.newArray<FrameState>(1).data();
    *result = *frame;
    result->virtualObjects = graph_.copyArray(objects);
    return result;
  }

  // Allocation.

  // Allocates a virtual object here, and stores its fields. From now on the name is real.
  void materialize(Tracked& object, FrameState* state) {
    const Family& family = *object.name.family;
    Contents contents = object.at(block_);
    Node* otherwise = object.name.alternative == Alternative::Existing ? existingOrNull(contents) : graph_.null();
    Node* allocation = graph_.copyNode(*family.prototype);
    allocation->state = rewriteState(state);
    allocation->onException = OnException::Deoptimize;
    append(block_, allocation);
    report_.noteCopy(&family, allocation);
    if (allocation->op == Op::Box) {
      allocation->inputs[0] = contents[kFirstField];
    } else {
      if (allocation->op == Op::NewArray) {
        allocation->inputs[1] = graph_.i32(lengthOf(*allocation));
        allocation->set<payload::Uncleared>(false);
      }
      for (size_t i = 0; i < family.fields.size(); i++)
        storeField(allocation, family.fields[i], contents[kFirstField + i]);
      b_.add(Op::Publish, Type::Void, {allocation});
    }
    Node* result = allocation;
    if (object.name.alternative != Alternative::None) {
      result = graph_.newNode(Op::Phi, Type::Ref, {allocation, otherwise});
      choices_.push_back({allocation, block_->nodes.back(), contents[kPresence], result});
    }
    object.at(block_) = graph_.newArray<Node*>(kFirstField);
    object.at(block_)[kReference] = result;
  }

  // Initialises one field of a materialised object. An array element is stored with an index, which is the form that
  // other passes expect.
  void storeField(Node* allocation, Access field, Node* value) {
    if (value->isConst(0)) return;
    Node* index = nullptr;
    if (allocation->op == Op::NewArray) {
      field.scale = elementScale(*allocation);
      index = graph_.i32((field.offset - Object::kElementsOffset) / field.scale);
      field.offset = Object::kElementsOffset;
    }
    b_.store(field, allocation, index, value);
  }

  uint8_t elementScale(const Node& array) const {
    constexpr int32_t kElements = Object::kAlignment;  // An array of this length needs no padding.
    return (graph_.classes.plainSizeOf(array.refType.klass, kElements) - Object::kElementsOffset) / kElements;
  }

  void branchAround(const Choice& choice) {
    Block* before = choice.allocation->block;
    Block* taken = graph_.newBlock();
    Block* skipped = graph_.newBlock();
    Block* after = graph_.newBlock();
    auto first = std::ranges::find(before->nodes, choice.allocation);
    auto last = std::ranges::find(before->nodes, choice.last);
    for (auto node = first; node != before->nodes.end(); ++node) append(node <= last ? taken : after, *node);
    before->nodes.erase(first, before->nodes.end());
    moveSuccessors(before, after);
    append(before, graph_.newNode(Op::Branch, Type::Void, {choice.presence, presence(Presence::Virtual)}));
    for (Block* side : {taken, skipped}) {
      addEdge(before, side, 0.5F);
      Builder(graph_, side).jump(after);
    }
    choice.result->block = after;
    after->phis.push_back(choice.result);
  }

  // Nodes.

  // The value that a load would give after `value` was stored in memory of this type.
  Node* narrowed(Node* value, MemoryType type) {
    switch (type) {
      case MemoryType::I8: return b_.unary(Op::SignExtend8, value);
      case MemoryType::I16: return b_.unary(Op::SignExtend16, value);
      case MemoryType::U8:
      case MemoryType::U16: return b_.binary(Op::And, value, rangeOf(type).high);
      default: return value;
    }
  }

  void rewriteAccess(Tracked& object, Node* access) {
    const Family& family = *object.name.family;
    std::optional<Access> field = fieldAt(graph_, *family.prototype, *access);
    if (!field) {
      access->replacement =
          isClassOf(access) ? graph_.address(object.identity->refType.klass) : graph_.i32(lengthOf(*family.prototype));
    } else if (access->op == Op::Load) {
      access->replacement = object.at(block_)[kFirstField + family.indexOf(*field)];
    } else {
      Contents contents = object.at(block_) = graph_.copyArray(object.at(block_));
      contents[kFirstField + family.indexOf(*field)] = narrowed(access->input(2), field->type);
    }
  }

  // Rewrites a comparison with a virtual object, which has no address. A new object equals only itself, so the test
  // becomes one of its presence, or of the existing object that the name may hold.
  void rewriteComparison(Node* node) {
    Tracked* object = virtualIn(node->input(0));
    Node* other = node->input(object != nullptr ? 1 : 0);
    if (object == nullptr) object = virtualIn(node->input(1));
    if (object == nullptr) return;
    Contents contents = object->at(block_);
    Condition condition{node->cond, contents[kPresence], presence(Presence::Null)};
    if (object->name.alternative == Alternative::None) {
      if (objectIn(other) == object) condition.right = condition.left;
    } else if (!skipRefines(other)->isNull()) {
      condition = {node->cond, existingOrNull(contents), other};
    }
    condition.storeIn(node);
  }

  Node* instanceOf(Tracked& object, const Node* test) {
    bool passes = graph_.classes.isSubtype(object.identity->refType.klass, test->refType.klass);
    if (passes == test->get<payload::NullPasses>()) return graph_.i32(passes ? 1 : 0);
    return b_.compare({passes ? Cond::Ne : Cond::Eq, object.at(block_)[kPresence], presence(Presence::Null)});
  }

  void rewriteNode(Node* node) {
    if (Tracked* made = isAllocation(node) ? objectIn(node) : nullptr) {
      made->at(block_) = zeroed(*made->name.family, Presence::Virtual);
      if (node->op == Op::Box) made->at(block_)[kFirstField] = node->input(0);
      return report_.noteRemoved(made->name.family, node);
    }
    for (Node*& input : node->inputs) {
      if (objectIn(input) != nullptr && virtualIn(input) == nullptr) input = objectIn(input)->at(block_)[kReference];
    }
    if (compares(*node, 0)) rewriteComparison(node);
    if (Tracked* object = node->inputs.empty() ? nullptr : virtualIn(node->input(0))) {
      if (node->op == Op::Load || node->op == Op::Store) rewriteAccess(*object, node);
      if (node->op == Op::InstanceOf) node->replacement = instanceOf(*object, node);
      return;  // The node is dropped. So is a Refine, a Publish, or a lock operation on the virtual object.
    }
    FrameState* state = node->state;
    if (state != nullptr) node->state = rewriteState(state);
    append(block_, node);
    if (node != plan_.checkpoints[block_->id]) return;
    for (Tracked& object : objects_) {
      if (object.name.materializesIn(block_)) materialize(object, state);
    }
  }

  void rewriteBlock(Block* block) {
    b_.block = block_ = block;
    std::erase_if(block->phis, [&](Node* phi) {
      if (phi->type == Type::Ref && objectIn(phi) == nullptr) realPhis_.push_back(phi);
      return objectIn(phi) != nullptr;
    });
    for (Tracked& object : objects_) {
      if (object.name.is(Name::kLiveIn, block)) carryInto(object, block);
      if (object.name.node->op == Op::Phi && object.name.node->block == block) defineByPhis(object, block);
    }
    nodes_.assign(block->nodes.begin(), block->nodes.end());
    block->nodes.clear();
    for (Node* node : nodes_) rewriteNode(node);
  }

  Graph& graph_;
  Plan& plan_;
  Report& report_;
  Builder b_;
  Block* block_ = nullptr;
  std::deque<Tracked> objects_;
  std::vector<Tracked*> objectOf_;  // By node id.
  std::vector<Node*> realPhis_;
  std::vector<Merge> merges_;
  std::vector<Choice> choices_;
  std::unordered_map<const FrameState*, FrameState*> copies_;  // The latest rewritten copy of each frame.
  std::vector<Tracked*> named_;  // The virtual objects that the state being rewritten refers to.
  std::vector<Node*> nodes_;
  std::vector<Node*> values_;
};

}  // namespace

bool replaceByScalars(Graph& graph, Report& report) {
  Plan plan;
  if (!makePlan(graph, plan)) return false;
  Replacer(graph, plan, report).run();
  report.endRound();
  return true;
}

}  // namespace moka::jit::escape
