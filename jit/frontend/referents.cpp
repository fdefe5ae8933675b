#include "jit/frontend/referents.h"

#include "jit/frontend/runtime_support.h"
#include "jit/opt/vm_layout.h"
#include "runtime/code/pointer_cells.h"
#include "runtime/object/weak_reads.h"
#include "runtime/object/well_known.h"

namespace moka::jit {
namespace {

constexpr float kShareOfTimeTracing = 0.01F;

Node* reloadWhileTracing(Builder& b, Node* value, const void* function, std::initializer_list<Node*> arguments) {
  Node* place = b.load(immutableAt(MemoryType::I64, 0), b.graph.address(pointerCellFor(&isTracing)));
  Node* flag = b.load(vmStateAt(MemoryType::U8, 0), place);
  Block* isIdle = b.continueIf({Cond::Ne, flag, b.graph.i32(0)}, kShareOfTimeTracing);
  Node* checked = b.callLeaf(function, Type::Ref, arguments, kAliasVm);
  return b.merge({{isIdle, value}, {b.block, checked}});
}

}  // namespace

Node* checkedAsReferent(Builder& b, Node* value, Node* holder, Node* offset) {
  const Class* klass = holder->refType.klass;
  bool mayBeReference =
      klass == nullptr || klass == classes.Object || klass->isInterface() || klass->isSubtypeOf(classes.Reference);
  if (!heap::usesRanks() || !mayBeReference) return value;
  Block* isOtherField = b.continueIf({Cond::Eq, offset, b.graph.i64(offsets.Reference_referent)}, 0.5F);
  Node* checked = b.isReachable() ? reloadWhileTracing(b, value, leaf(heap::loadAnyField), {holder, offset}) : nullptr;
  return b.merge({{isOtherField, value}, {b.block, checked}});
}

Node* checkedForComparing(Builder& b, Node* value, Node* reference) {
  return heap::usesRanks() ? reloadWhileTracing(b, value, leaf(heap::peekReferent), {reference}) : value;
}

}  // namespace moka::jit
