#include "jit/frontend/parse_fields.h"

#include "jit/frontend/narrowing.h"
#include "jit/frontend/parse_exceptions.h"
#include "jit/frontend/referents.h"
#include "jit/frontend/runtime_support.h"
#include "jit/frontend/site_linking.h"
#include "jit/opt/vm_layout.h"
#include "runtime/bytecode/constant_pool.h"
#include "runtime/object/well_known.h"

namespace moka::jit {
namespace {

bool isFresh(Node* object) { return unrefined(object)->op == Op::New; }

// Accesses a field whose site is linked only when the code runs. The field may be volatile, so it is treated as such.
void parseUnlinkedField(MethodParser& parser, BasicType type, Node* object, Node* value, bool isStatic) {
  Node* site = linkLate(parser);
  object = isStatic ? parser.b.callLeaf(leaf(rootOf), Type::Ref, {site}, kAliasVm) : nullCheck(parser, object);
  Node* offset = parser.b.load(vmStateAt(MemoryType::I32, offsetof(Site, offset)), site);
  Access access{.type = memoryTypeOf(type), .ordering = Ordering::Ordered};
  if (value == nullptr) {
    value = parser.b.load(access, object, offset);
    if (type == BasicType::Reference)
      value = checkedAsReferent(parser.b, value, object, parser.b.convert(Type::I64, offset));
    return parser.frame.push(value);
  }
  parser.b.store(access, object, offset, value);
  parser.b.fence(FenceKind::Full);
}

Node* loadField(MethodParser& parser, Node* object, Field& field) {
  if (isFresh(object)) {
    for (const ParseContext::Captured& captured : parser.context.captured) {
      if (captured.object == unrefined(object) && captured.field == &field) return captured.value;
    }
  }
  Node* value = parser.b.load(parser.oracle.accessTo(&field), object, nullptr,
                              parser.oracle.declaredType(field.holder, field.descriptor));
  bool isReferent =
      field.holder == classes.Reference && field.offset == offsets.Reference_referent && !field.isStatic();
  return isReferent ? checkedAsReferent(parser.b, value, object, parser.graph.i64(field.offset)) : value;
}

void storeField(MethodParser& parser, Node* object, Field& field, Node* value) {
  parser.b.store(parser.oracle.accessTo(&field), object, nullptr, value);
  if (field.isVolatile()) parser.b.fence(FenceKind::Full);
  if (!field.isFinal() && !field.isStable) return;
  parser.setsFinalField |= parser.method.isConstructor();
  if (!isFresh(object) || !VmOracle::isTrustedFinal(field)) return;
  // Remember the value only if the store is in the allocation's own block, and so comes before every later use of the
  // object.
  Node* fresh = unrefined(object);
  std::erase_if(parser.context.captured,
                [&](const auto& captured) { return captured.object == fresh && captured.field == &field; });
  if (fresh->block == parser.b.block)
    parser.context.captured.push_back({fresh, &field, narrow(parser.b, field.type, value)});
}

}  // namespace

void parseField(MethodParser& parser, const Instruction& instruction) {
  Bytecode opcode = instruction.opcode();
  bool isStatic = opcode == Bytecode::getstatic || opcode == Bytecode::putstatic;
  Node* value = opcode == Bytecode::putstatic || opcode == Bytecode::putfield ? parser.frame.pop() : nullptr;
  Node* object = isStatic ? nullptr : parser.frame.pop();
  BasicType type = basicTypeOf(parser.method.pool().memberDescriptor(instruction.poolIndex())[0]);
  if (value != nullptr && type == BasicType::Boolean) value = narrow(parser.b, type, value);

  Site* site = linkedSite(parser);
  if (site == nullptr) return parseUnlinkedField(parser, type, object, value, isStatic);
  Field& field = *site->field;
  object = isStatic ? parser.oracle.constantIn(parser.graph, field.holder->mirrorSlot) : nullCheck(parser, object);
  if (value == nullptr) return parser.frame.push(loadField(parser, object, field));
  storeField(parser, object, field, value);
}

}  // namespace moka::jit
