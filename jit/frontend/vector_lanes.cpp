#include "jit/frontend/vector_lanes.h"

#include "jit/opt/escape/allocations.h"
#include "jit/opt/vm_layout.h"
#include "runtime/base/jdk.h"
#include "runtime/link/loader.h"
#include "runtime/object/well_known.h"

namespace moka::jit {
namespace {

Field& payloadOf(Class* klass) {
  while (klass->super != classes.Object) klass = klass->super;
  return *klass->findField("payload");
}

}  // namespace

int32_t staticIntOf(const Field& field) { return field.holder->mirror()->at<int32_t>(field.offset); }

// Each such class states its number of lanes and its type of element in two constants.
std::optional<VectorShape> VectorShape::of(Class* klass) {
  if (klass == nullptr || !klass->name.starts_with("jdk/incubator/vector/") || !klass->loader->isBoot() ||
      !klass->isInitialized())
    return std::nullopt;
  Field* length = klass->findField("VLENGTH");
  Field* elementType = klass->findField("ETYPE");
  if (length == nullptr || elementType == nullptr || staticIntOf(*length) > static_cast<int>(escape::kMaxFields))
    return std::nullopt;
  BasicType element = classOfMirror(heap::load(klass->mirror().get(), elementType->offset))->elementType;
  if (klass->name.ends_with("Mask")) return VectorShape{klass, Kind::Mask, BasicType::Boolean, staticIntOf(*length)};
  if (!klass->name.ends_with("Shuffle")) return VectorShape{klass, Kind::Vector, element, staticIntOf(*length)};
  constexpr Releases kShufflesHoldBytes = upTo(21);
  return VectorShape{klass, Kind::Shuffle, kShufflesHoldBytes.includeThisOne() ? BasicType::Byte : element,
                     staticIntOf(*length)};
}

Lanes VectorShape::lanesOf(Builder& b, VmOracle& oracle, Node* object) const {
  Field& payload = payloadOf(klass);
  if (Object* constant = VmOracle::objectOf(unrefined(object)); constant != nullptr && constant->klass() == klass)
    return oracle.elementsOf(b.graph, unrefined(object), payload, elementAccess(storedAs()), length);
  Lanes lanes;
  Node* array = b.load(oracle.accessTo(&payload), object, nullptr, {classes.primitiveArray(element), true, true});
  for (int i = 0; i < length; i++) lanes.push_back(b.load(elementAccess(storedAs()), array, b.graph.i32(i)));
  return lanes;
}

Node* VectorShape::newArray(Builder& b, const Lanes& lanes, FrameState* state) const {
  Class* arrayClass = classes.primitiveArray(element);
  Node* array = b.add(Op::NewArray, Type::Ref, {b.graph.address(arrayClass), b.graph.i32(length)});
  array->access.type = memoryTypeOf(element);
  array->refType = {arrayClass, true, true};
  array->state = state;
  array->onException = OnException::Deoptimize;
  for (int i = 0; i < length; i++) b.store(elementAccess(storedAs()), array, b.graph.i32(i), lanes[i]);
  return array;
}

Node* VectorShape::newObject(Builder& b, VmOracle& oracle, const Lanes& lanes, FrameState* state) const {
  b.graph.hasVectorLanes = true;
  Node* array = newArray(b, lanes, state);
  Node* object = b.add(Op::New, Type::Ref);
  object->refType = type();
  object->state = state;
  object->onException = OnException::Deoptimize;
  b.store(oracle.accessTo(&payloadOf(klass)), object, nullptr, array);
  b.add(Op::Publish, Type::Void, {object});
  return object;
}

}  // namespace moka::jit
