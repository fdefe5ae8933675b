#include "jit/opt/escape/allocations.h"

#include "jit/ir/value_facts.h"
#include "runtime/base/flags.h"
#include "runtime/code/code_image.h"

namespace moka::jit::escape {

bool canBeVirtual(Graph& graph, const Node& allocation) {
  if (allocation.op != Op::NewArray) return graph.classes.plainSizeOf(allocation.refType.klass, 0) != 0;
  const Node* length = unrefined(allocation.input(1));
  return allocation.input(0)->has(kFloating) && allocation.refType.exact && length->isConst() &&
         static_cast<uint64_t>(length->asInteger()) <= kMaxFields;
}

bool haveSameShape(const Node& a, const Node& b) {
  return a.refType.klass == b.refType.klass && lengthOf(a) == lengthOf(b);
}

int32_t lengthOf(const Node& allocation) {
  if (allocation.op == Op::NewArray) return static_cast<int32_t>(unrefined(allocation.input(1))->asInteger());
  return allocation.op == Op::Box ? kBoxLength : kInstanceLength;
}

// An access may not fit the object's class or length. That is dead code, behind a cast or a bounds check that will
// fail.
std::optional<Access> fieldAt(Graph& graph, const Node& allocation, const Node& access) {
  const Node* index = unrefined(access.input(1));
  Access field{.type = access.access.type, .offset = access.access.offset, .alias = access.access.alias};
  if (!index->isConst()) return std::nullopt;
  if (allocation.op != Op::NewArray) {
    bool isField = field.alias >= kAliasFirstField && graph.classes.hasField(allocation.refType.klass, field.alias);
    return isField && (allocation.op == Op::New || access.op == Op::Load) ? std::optional(field) : std::nullopt;
  }
  // Booleans are read and written as bytes.
  MemoryType element = allocation.access.type == MemoryType::U8 ? MemoryType::I8 : allocation.access.type;
  bool isElement = field.alias >= kAliasFirstArray && field.alias < kAliasFirstField && field.type == element &&
                   index->asInteger() >= 0 && index->asInteger() < lengthOf(allocation);
  field.offset += static_cast<int32_t>(index->asInteger()) * access.access.scale;
  return isElement ? std::optional(field) : std::nullopt;
}

bool needsRealObject(Graph& graph, const Node& allocation, const Node& user, size_t input) {
  if (user.op == Op::Load || user.op == Op::Store) {
    if (input != 0) return true;
    if (isClassOf(&user)) return allocation.op == Op::New && !graph.classes.isLinked(allocation.refType.klass);
    bool readsLength = isArrayLength(&user) && allocation.op == Op::NewArray;
    return !readsLength && !fieldAt(graph, allocation, user);
  }
  if (isLocking(user)) return !flags::EliminateLocks || allocation.op == Op::Box;
  if (compares(user, input)) return allocation.op == Op::Box && !unrefined(user.input(1 - input))->isNull();
  return user.op != Op::Refine && user.op != Op::InstanceOf && user.op != Op::Publish;
}

}  // namespace moka::jit::escape
