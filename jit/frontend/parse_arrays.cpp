#include "jit/frontend/parse_arrays.h"

#include "jit/frontend/class_speculation.h"
#include "jit/frontend/parse_exceptions.h"
#include "jit/frontend/runtime_support.h"
#include "jit/ir/value_facts.h"
#include "jit/opt/vm_layout.h"
#include "runtime/object/well_known.h"

namespace moka::jit {
namespace {

Node* checkIndex(MethodParser& parser, Node* array, Node* index) {
  Node* length = loadLength(parser.b, array);
  return parser.b.refine(index, require(parser, {Cond::Below, index, length}, TrapReason::BoundsCheck,
                                        stubs::indexOutOfBounds(), {index, length}));
}

// Checks that the array can hold the value, or else throws an ArrayStoreException.
void checkArrayStore(MethodParser& parser, Node* array, Node* value) {
  Node* source = unrefined(value);
  bool isFromSameArray = source->op == Op::Load && source->access.alias == arrayAlias(BasicType::Reference) &&
                         unrefined(source->input(0)) == unrefined(array);
  if (source->isNull() || isFromSameArray) return;

  // Speculate that the array is of exactly its declared class, as most are. The element class is then a constant.
  Class* declared = array->refType.klass;
  if (parser.compilation.usesProfile() && !array->refType.exact && declared != nullptr &&
      parser.oracle.elementClass(declared) != nullptr && !declared->element->isAbstract() &&
      !parser.hasFailed(TrapReason::UnexpectedClass)) {
    array = speculateOnClass(parser, array, declared);
  }
  auto requireStorable = [&](Node* test) {
    require(parser, {Cond::Ne, test, parser.graph.i32(0)}, TrapReason::StoreCheck, stubs::arrayStore(), {value});
  };
  if (array->refType.exact) {
    Class* element = parser.oracle.elementClass(array->refType.klass);
    if (element != nullptr && element != classes.Object) requireStorable(parser.b.instanceOf(value, element, true));
    return;
  }
  Node* element = loadLow(parser.b, loadClassOf(parser.b, array), offsetof(Class, element));
  Block* isNull = parser.b.continueIf({Cond::Ne, value, parser.graph.null()}, 0.9F);
  Node* klass = loadClassOf(parser.b, parser.b.pin(value, {nullptr, false, true}));
  Block* isSame = parser.b.continueIf({Cond::Ne, klass, element}, 0.5F);
  requireStorable(parser.b.add(Op::IsSubtype, Type::I32, {klass, element}));
  parser.b.merge({{isNull}, {isSame}, {parser.b.block}});
}

}  // namespace

void parseArrayLoad(MethodParser& parser, BasicType element) {
  Node* index = parser.frame.pop();
  Node* array = nullCheck(parser, parser.frame.pop());
  index = checkIndex(parser, array, index);
  RefType type;
  if (Class* klass = array->refType.klass; klass != nullptr && element == BasicType::Reference) {
    type = parser.oracle.declaredType(parser.oracle.elementClass(klass));
  }
  parser.frame.push(parser.b.load(elementAccess(element), array, index, type));
}

void parseArrayStore(MethodParser& parser, BasicType element) {
  Node* value = parser.frame.pop();
  Node* index = parser.frame.pop();
  Node* array = nullCheck(parser, parser.frame.pop());
  index = checkIndex(parser, array, index);
  if (element == BasicType::Reference) checkArrayStore(parser, array, value);
  // bastore also serves boolean arrays, which keep only the lowest bit.
  if (element == BasicType::Byte && !rangeOf(value).isWithin({0, 1})) {
    Condition holdsBooleans{Cond::Eq, loadClassOf(parser.b, array),
                            parser.graph.address(classes.primitiveArray(BasicType::Boolean))};
    value = parser.b.binary(Op::And, value, parser.b.select(holdsBooleans, parser.graph.i32(1), parser.graph.i32(-1)));
  }
  parser.b.store(elementAccess(element), array, index, value);
}

}  // namespace moka::jit
