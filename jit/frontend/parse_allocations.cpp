#include "jit/frontend/parse_allocations.h"

#include "jit/frontend/parse_exceptions.h"
#include "jit/frontend/runtime_support.h"
#include "jit/frontend/site_linking.h"
#include "jit/ir/value_facts.h"
#include "jit/opt/vm_layout.h"
#include "runtime/link/box_cache.h"
#include "runtime/object/well_known.h"

namespace moka::jit {
namespace {

constexpr int kMostInlineRows = 4;

// Builds a two-dimensional array with a few rows from single allocations, which escape analysis can see.
void parseSmallMatrix(MethodParser& parser, Class* klass) {
  Node* rowLength = parser.frame.pop();
  Node* rowCount = parser.frame.pop();
  require(parser, {Cond::Ge, rowLength, parser.graph.i32(0)}, TrapReason::BoundsCheck, stubs::negativeArraySize(),
          {rowLength});
  Node* matrix = newArray(parser, parser.graph.address(klass), BasicType::Reference, rowCount);
  for (int i = 0; i < rowCount->asInteger(); i++) {
    Node* row = newArray(parser, parser.graph.address(klass->element), klass->element->elementType, rowLength);
    parser.b.store(elementAccess(BasicType::Reference), matrix, parser.graph.i32(i), row);
  }
  parser.frame.push(matrix);
}

}  // namespace

Node* newInstance(MethodParser& parser, Class* klass) {
  Node* object;
  if (klass->hasFinalizer) {
    object = callRuntime(parser, stubs::newInstance(), Type::Ref, {parser.graph.address(klass)});
  } else {
    object = parser.b.add(Op::New, Type::Ref);
    object->state = parser.frame.stateBefore();
    object->onException = onRareException(parser);
  }
  object->refType = {klass, true, true};
  parser.context.hasAllocations = true;
  return object;
}

Node* newArray(MethodParser& parser, Node* klass, BasicType element, Node* length) {
  Node* array = parser.b.add(Op::NewArray, Type::Ref, {klass, length});
  array->access.type = memoryTypeOf(element);
  array->state = parser.frame.stateBefore();
  array->onException = onRareException(parser);
  array->refType = {klass->isAddress() ? classIn(klass) : nullptr, klass->isAddress(), true};
  parser.context.hasAllocations = true;
  return array;
}

Node* newBox(MethodParser& parser, Class* klass, Node* value) {
  BoxCache cache = parser.compilation.tier().optimizes && klass->isInitialized() ? BoxCache::of(klass) : BoxCache();
  if (cache.boxes == nullptr) return nullptr;
  Node* boxes = parser.oracle.constantFor(parser.graph, cache.boxes);
  parser.oracle.facts.push_back({.kind = Fact::Kind::Boxes,
                                 .klass = klass,
                                 .object = reinterpret_cast<Object**>(boxes->get<payload::RootSlot>())});
  Node* box = parser.b.add(Op::Box, Type::Ref, {value, boxes});
  box->set<payload::LowestCached>(cache.lowest);
  box->access = parser.oracle.accessTo(klass->findField("value"));
  box->state = parser.frame.stateBefore();
  box->onException = onRareException(parser);
  box->refType = {klass, true, true};
  parser.context.hasAllocations = true;
  return box;
}

void parseNew(MethodParser& parser) {
  Node* klass = siteClass(parser);
  if (klass->isAddress()) return parser.frame.push(newInstance(parser, classIn(klass)));
  Node* object = callRuntime(parser, stubs::newInstance(), Type::Ref, {klass});
  object->refType.nonNull = true;
  parser.frame.push(object);
}

void parseNewArray(MethodParser& parser, Node* klass, BasicType element) {
  Node* length = parser.frame.pop();
  require(parser, {Cond::Ge, length, parser.graph.i32(0)}, TrapReason::BoundsCheck, stubs::negativeArraySize(),
          {length});
  parser.frame.push(newArray(parser, klass, element, length));
}

void parseMultiArray(MethodParser& parser, int dimensions) {
  Node* klass = siteClass(parser);
  Node* rowCount = parser.frame.stackSlot(dimensions);
  if (dimensions == 2 && klass->isAddress() && parser.compilation.tier().optimizes && rowCount->isConst() &&
      rowCount->asInteger() > 0 && rowCount->asInteger() <= kMostInlineRows) {
    return parseSmallMatrix(parser, classIn(klass));
  }
  Node* lengths = newArray(parser, parser.graph.address(classes.primitiveArray(BasicType::Int)), BasicType::Int,
                           parser.graph.i32(dimensions));
  for (int i = dimensions; i-- > 0;)
    parser.b.store(elementAccess(BasicType::Int), lengths, parser.graph.i32(i), parser.frame.pop());
  Node* array = callRuntime(parser, stubs::newMultiArray(), Type::Ref, {klass, lengths});
  array->refType = {klass->isAddress() ? classIn(klass) : nullptr, klass->isAddress(), true};
  parser.frame.push(array);
}

}  // namespace moka::jit
