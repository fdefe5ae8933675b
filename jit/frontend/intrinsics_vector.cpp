// Intrinsics for the Vector API, all of whose operations lead to a static method of VectorSupport. vector_lanes.h says
// how they are compiled. An operation that has no expansion runs the Java code that it is given as its last argument.
#include <algorithm>
#include <climits>

#include "jit/frontend/intrinsics.h"
#include "jit/frontend/lane_arithmetic.h"
#include "jit/frontend/raw_access.h"
#include "jit/frontend/vector_lanes.h"
#include "jit/ir/value_facts.h"
#include "jit/leaves/processor.h"
#include "runtime/bytecode/descriptor.h"

namespace moka::jit {
namespace {

using Expansion = Intrinsic::Expansion;
using Shape = std::optional<VectorShape>;

// Expands one call. Releases have added classes, flags and a final mask to the parameters, but the others have kept
// their order. So the classes are listed apart from the remaining arguments, and the flags are left out.
class Operation {
 public:
  explicit Operation(Intrinsic& call) : call_(call), b_(call.b), graph_(call.graph) {
    size_t index = 0;
    for (std::string_view parameter : MethodDescriptor(call.method.descriptor)) {
      Node* argument = call[index++];
      if (parameter == "Ljava/lang/Class;") {
        Object* mirror = VmOracle::objectOf(unrefined(argument));
        shapes_.push_back(mirror != nullptr ? VectorShape::of(classOfMirror(mirror)) : std::nullopt);
      } else if (parameter != "Z" && index != call.arguments.size()) {
        arguments_.push_back(argument);
      }
    }
  }

  Expansion expand() {
    constexpr std::pair<std::string_view, Expansion (Operation::*)()> kByName[] = {
        {"broadcastCoerced", &Operation::fromBits},
        {"fromBitsCoerced", &Operation::fromBits},
        {"indexVector", &Operation::addIndex},
        {"indexPartiallyInUpperRange", &Operation::maskBelow},
        {"unaryOp", &Operation::lanewise<1>},
        {"binaryOp", &Operation::lanewise<2>},
        {"ternaryOp", &Operation::lanewise<3>},
        {"broadcastInt", &Operation::lanewise<2>},
        {"reductionCoerced", &Operation::reduce},
        {"compare", &Operation::compare},
        {"blend", &Operation::blend},
        {"test", &Operation::testMask},
        {"maskReductionCoerced", &Operation::reduceMask},
        {"extract", &Operation::extract},
        {"insert", &Operation::insert},
        {"rearrangeOp", &Operation::rearrange},
        {"selectFromOp", &Operation::selectFrom},
        {"shuffleToVector", &Operation::shuffleToVector},
        {"convert", &Operation::convert},
        {"load", &Operation::load<false>},
        {"loadMasked", &Operation::load<true>},
        {"store", &Operation::store<false>},
        {"storeMasked", &Operation::store<true>}};
    for (auto [name, build] : kByName) {
      if (name != call_.method.name || shapes_.empty() || !shapes_[0]) continue;
      shape_ = *shapes_[0];
      return (this->*build)();
    }
    return std::nullopt;
  }

 private:
  // The library's name for the operator in the first argument. It is empty if that is no constant.
  std::string_view operatorName() const {
    constexpr std::string_view kPrefix = "VECTOR_OP_";
    for (const Field& field : call_.method.holder->fields) {
      if (field.name.starts_with(kPrefix) && arguments_[0]->isConst(staticIntOf(field)))
        return field.name.substr(kPrefix.size());
    }
    return {};
  }

  // The lanes of an argument. There are none if its shape is not known, or a guard for its class has failed before.
  Lanes lanesAt(size_t index, const Shape& shape) {
    Node* object = arguments_[index];
    if (!shape || (object->refType != shape->type() && !call_.canTrap())) return {};
    if (object->refType != shape->type()) {
      object = call_.expectNonNull(object);
      object = b_.refine(object, call_.expect({Cond::Eq, loadClassOf(b_, object), graph_.address(shape->klass)}),
                         shape->type());
    }
    graph_.hasVectorLanes = true;
    return shape->lanesOf(b_, call_.oracle, object);
  }

  // The lanes of a mask that may be null or missing, in which case all are set.
  Lanes maskAt(size_t index) {
    if (index >= arguments_.size() || arguments_[index]->isNull()) return Lanes(shape_.length, graph_.i32(1));
    auto isMask = [](const Shape& shape) { return shape && shape->kind == VectorShape::Kind::Mask; };
    auto shape = std::ranges::find_if(shapes_, isMask);
    return shape != shapes_.end() ? lanesAt(index, *shape) : Lanes();
  }

  Node* zero(const VectorShape& shape) { return graph_.constant(typeOf(shape.element), 0); }

  // Makes the result from laneAt(index), unless that gives nullptr.
  Expansion make(const VectorShape& shape, const auto& laneAt) {
    Lanes lanes;
    for (int i = 0; i < shape.length; i++) {
      if (lanes.emplace_back(laneAt(i)) == nullptr) return std::nullopt;
    }
    return shape.newObject(b_, call_.oracle, lanes, call_.stateForAllocation());
  }

  // length, bits, and in newer releases a mode, which may ask for one bit in each lane of a mask.
  Expansion fromBits() {
    Node* bits = arguments_[1];
    Node* mode = arguments_[2]->type == Type::I32 ? arguments_[2] : graph_.i32(0);
    if (!mode->isConst()) return std::nullopt;
    return make(shape_, [&](int i) {
      if (shape_.kind != VectorShape::Kind::Mask) return laneFromBits(b_, bits, shape_.element);
      return b_.compare({Cond::Ne, mode->isConst(0) ? bits : b_.binary(Op::And, bits, int64_t{1} << i), graph_.i64(0)});
    });
  }

  // length, vector, step
  Expansion addIndex() {
    Lanes lanes = lanesAt(1, shape_);
    if (lanes.empty()) return std::nullopt;
    return make(shape_, [&](int i) {
      Node* index =
          b_.binary(Op::Mul, castLane(b_, graph_.i32(i), shape_.element), castLane(b_, arguments_[2], shape_.element));
      return castLane(b_, b_.binary(Op::Add, lanes[i], index), shape_.element);
    });
  }

  // length, offset, limit. The offset is known to lie between 0 and the limit.
  Expansion maskBelow() {
    Node* left = b_.binary(Op::Sub, arguments_[2], arguments_[1]);
    Node* length = graph_.i64(shape_.length);
    Node* count = b_.convert(Type::I32, b_.select({Cond::Lt, left, length}, left, length));
    return make(shape_, [&](int i) { return b_.compare({Cond::Gt, count, graph_.i32(i)}); });
  }

  // operator, length, the operands, mask. The count of a shift may be one int for all lanes.
  template <size_t kOperands>
  Expansion lanewise() {
    std::array<Lanes, kOperands> operands;
    for (size_t i = 0; i < kOperands; i++) {
      operands[i] =
          arguments_[2 + i]->type == Type::Ref ? lanesAt(2 + i, shape_) : Lanes(shape_.length, arguments_[2 + i]);
    }
    Lanes mask = maskAt(2 + kOperands);
    if (mask.empty() || std::ranges::any_of(operands, &Lanes::empty)) return std::nullopt;
    std::string_view name = operatorName();
    return make(shape_, [&](int lane) {
      std::array<Node*, kOperands> in;
      for (size_t i = 0; i < kOperands; i++) in[i] = operands[i][lane];
      Node* result = applyToLanes(b_, name, shape_.element, in);
      return result != nullptr ? chooseLane(b_, mask[lane], result, in[0]) : nullptr;
    });
  }

  // operator, length, vector, mask. The lanes are taken in order, as by the Java code, so floats round alike in every
  // tier.
  Expansion reduce() {
    Lanes lanes = lanesAt(2, shape_);
    Lanes mask = maskAt(3);
    if (lanes.empty() || mask.empty()) return std::nullopt;
    std::string_view name = operatorName();
    Node* identity = identityOf(graph_, name, shape_.element);
    Node* result = identity;
    for (int i = 0; i < shape_.length && result != nullptr; i++)
      result = applyToLanes(b_, name, shape_.element, std::array{result, chooseLane(b_, mask[i], lanes[i], identity)});
    return result != nullptr ? Expansion(bitsOfLane(b_, result)) : std::nullopt;
  }

  // condition, length, two vectors, mask
  Expansion compare() {
    using enum Cond;
    constexpr int64_t kUnsigned = 16;
    constexpr std::tuple<int64_t, Cond> kConditions[] = {{0, Eq},
                                                         {4, Ne},
                                                         {3, Lt},
                                                         {5, Le},
                                                         {1, Gt},
                                                         {7, Ge},
                                                         {kUnsigned | 3, Below},
                                                         {kUnsigned | 5, BelowEq},
                                                         {kUnsigned | 1, Above},
                                                         {kUnsigned | 7, AboveEq}};
    const auto* known =
        std::ranges::find_if(kConditions, [&](auto row) { return arguments_[0]->isConst(std::get<0>(row)); });
    Lanes left = lanesAt(2, shape_);
    Lanes right = lanesAt(3, shape_);
    Lanes mask = maskAt(4);
    if (known == std::end(kConditions) || left.empty() || right.empty() || mask.empty() || !shapes_[1])
      return std::nullopt;
    return make(*shapes_[1], [&](int i) {
      return b_.binary(Op::And, b_.compare({std::get<1>(*known), left[i], right[i]}), mask[i]);
    });
  }

  // length, two vectors, mask
  Expansion blend() {
    Lanes first = lanesAt(1, shape_);
    Lanes second = lanesAt(2, shape_);
    Lanes mask = lanesAt(3, shapes_[1]);
    if (first.empty() || second.empty() || mask.empty()) return std::nullopt;
    return make(shape_, [&](int i) { return chooseLane(b_, mask[i], second[i], first[i]); });
  }

  Node* combine(Op op, const Lanes& lanes) {
    Node* result = lanes[0];
    for (Node* lane : std::span(lanes).subspan(1)) result = b_.binary(op, result, lane);
    return result;
  }

  // condition, length, mask
  Expansion testMask() {
    constexpr int64_t kAnyIsSet = 4;
    constexpr int64_t kAllAreSet = 2;
    Lanes lanes = lanesAt(2, shape_);
    bool asksAny = arguments_[0]->isConst(kAnyIsSet);
    if (lanes.empty() || !(asksAny || arguments_[0]->isConst(kAllAreSet))) return std::nullopt;
    return b_.compare({Cond::Ne, combine(asksAny ? Op::Or : Op::And, lanes), graph_.i32(0)});
  }

  // operator, length, mask
  Expansion reduceMask() {
    Lanes lanes = lanesAt(2, shape_);
    if (lanes.empty() || !processor::canCountBits()) return std::nullopt;
    std::string_view name = operatorName();
    Type type = typeOf(call_.method.returnType);
    if (name == "MASK_TRUECOUNT") return b_.convert(type, combine(Op::Add, lanes));
    for (int i = 0; i < shape_.length; i++) lanes[i] = b_.binary(Op::Shl, lanes[i], i);
    Node* bits = b_.add(Op::ZeroExtend, Type::I64, {combine(Op::Or, lanes)});
    if (name == "MASK_FIRSTTRUE")
      return b_.convert(type, b_.unary(Op::TrailingZeros, b_.binary(Op::Or, bits, int64_t{1} << shape_.length)));
    if (name == "MASK_LASTTRUE")
      return b_.convert(type, b_.binary(Op::Sub, graph_.i64(63), b_.unary(Op::LeadingZeros, bits)));
    return name == "MASK_TOLONG" ? Expansion(bits) : std::nullopt;
  }

  Node* wrapped(Node* index) { return b_.binary(Op::And, b_.convert(Type::I32, index), shape_.length - 1); }

  // Gives the lane at any index, modulo the length. Lanes are looked up in an array only if an index is no constant.
  auto picker(const Lanes& lanes) {
    return [this, &lanes, table = static_cast<Node*>(nullptr)](Node* index) mutable {
      index = wrapped(index);
      if (index->isConst()) return lanes[index->asInteger()];
      if (table == nullptr) table = shape_.newArray(b_, lanes, call_.stateForAllocation());
      return b_.load(elementAccess(shape_.storedAs()), table, index);
    };
  }

  // length, vector or mask, index
  Expansion extract() {
    Lanes lanes = lanesAt(1, shape_);
    return lanes.empty() ? std::nullopt : Expansion(bitsOfLane(b_, picker(lanes)(arguments_[2])));
  }

  // length, vector, index, bits
  Expansion insert() {
    Lanes lanes = lanesAt(1, shape_);
    if (lanes.empty()) return std::nullopt;
    Node* value = laneFromBits(b_, arguments_[3], shape_.element);
    return make(shape_, [&](int i) {
      return chooseLane(b_, b_.compare({Cond::Eq, arguments_[2], graph_.i32(i)}), value, lanes[i]);
    });
  }

  Lanes permuteAsVector(Lanes inputs, const Lanes& indices) {
    for (Node* index : indices) inputs.push_back(wrapped(index));
    Lanes picked;
    for (int i = 0; i < shape_.length; i++) {
      Node* node = graph_.newNode(Op::PickLane, typeOf(shape_.element), {graph_.i32(i)});
      node->inputs.insert(node->inputs.end(), inputs.begin(), inputs.end());
      node->set<payload::LaneBits>(CHAR_BIT * heap::sizeOf(shape_.element));
      picked.push_back(b_.add(node));
    }
    return picked;
  }

  Expansion permute(const Lanes& lanes, const Lanes& indices) {
    Lanes mask = maskAt(3);
    if (lanes.empty() || indices.empty() || mask.empty()) return std::nullopt;
    Lanes picked;
    if (graph_.tier().usesLlvm() && !std::ranges::all_of(indices, [](Node* index) { return index->isConst(); })) {
      picked = permuteAsVector(lanes, indices);
    } else {
      std::ranges::transform(indices, std::back_inserter(picked), picker(lanes));
    }
    return make(shape_, [&](int i) { return chooseLane(b_, mask[i], picked[i], zero(shape_)); });
  }

  // length, vector, shuffle, mask
  Expansion rearrange() {
    Lanes lanes = lanesAt(1, shape_);
    return permute(lanes, lanesAt(2, shapes_[1]));
  }

  // length, a vector of indices, vector, mask
  Expansion selectFrom() {
    if (isFloating(shape_.element)) return std::nullopt;
    Lanes indices = lanesAt(1, shape_);
    return permute(lanesAt(2, shape_), indices);
  }

  // shuffle, length
  Expansion shuffleToVector() {
    Lanes lanes = lanesAt(0, shapes_[2]);
    return lanes.empty() ? std::nullopt : make(shape_, [&](int i) { return castLane(b_, lanes[i], shape_.element); });
  }

  // operator, the lengths before and after, the source. Lanes for which the source has nothing are zero.
  Expansion convert() {
    Lanes lanes = lanesAt(3, shape_);
    if (lanes.empty() || !shapes_[2]) return std::nullopt;
    VectorShape to = *shapes_[2];
    if (to.kind == VectorShape::Kind::Shuffle && to.element == BasicType::Byte) return toByteShuffle(lanes, to);
    std::string_view name = operatorName();
    if (name == "REINTERPRET" && heap::sizeOf(to.element) != heap::sizeOf(shape_.element))
      return regroupBytes(lanes, to);
    return make(to, [&](int i) -> Node* {
      if (i >= shape_.length) return zero(to);
      if (name == "REINTERPRET") return laneFromBits(b_, bitsOfLane(b_, lanes[i]), to.element);
      if (name == "UCAST") return castLane(b_, zeroExtendLane(b_, lanes[i], shape_.element), to.element);
      return name == "CAST" ? castLane(b_, lanes[i], to.element) : nullptr;
    });
  }

  // Where shuffles hold bytes, an index that is out of range is wrapped, and then made negative to mark it.
  Expansion toByteShuffle(const Lanes& lanes, const VectorShape& to) {
    if (to.length != shape_.length) return std::nullopt;
    return make(to, [&](int i) {
      Node* index = b_.convert(Type::I32, lanes[i]);
      Node* isOutside = b_.compare({Cond::AboveEq, index, graph_.i32(to.length)});
      return b_.binary(Op::Sub, wrapped(index), b_.binary(Op::Mul, isOutside, to.length));
    });
  }

  Expansion regroupBytes(const Lanes& lanes, const VectorShape& to) {
    Node* array = shape_.newArray(b_, lanes, call_.stateForAllocation());
    int size = heap::sizeOf(to.element);
    return make(to, [&](int i) {
      if (i * size >= shape_.length * heap::sizeOf(shape_.element)) return zero(to);
      return access(Op::Load, to, array, graph_.i64(Object::kElementsOffset), i, {});
    });
  }

  Node* access(Op op, const VectorShape& shape, Node* base, Node* offset, int lane,
               std::initializer_list<Node*> value) {
    Node* node = graph_.newNode(op, op == Op::Load ? typeOf(shape.element) : Type::Void,
                                {base->isNull() ? offset : base, base->isNull() ? graph_.i32(0) : offset});
    node->inputs.insert(node->inputs.end(), value);
    node->access = {.type = memoryTypeOf(shape.storedAs()), .offset = lane * heap::sizeOf(shape.element)};
    node->set<payload::Reach>(reachOf(base));
    return b_.add(node);
  }

  // The object in which a load or a store takes place, or the constant null. nullptr if it may be either.
  Node* memoryBase() {
    Node* base = arguments_[1];
    if (base->isNull() || base->refType.nonNull) return base;
    bool isArray = base->refType.klass != nullptr && base->refType.klass->isArray();
    return isArray && call_.canTrap() ? call_.expectNonNull(base) : nullptr;
  }

  // Accesses only the lanes that the mask has set, with a straight path for when that is all of them. Returns what
  // accessLane() gives, with zero for the other lanes.
  Lanes forSetLanes(const Lanes& mask, const auto& accessLane) {
    Block* isPartial = b_.continueIf({Cond::Ne, combine(Op::And, mask), graph_.i32(0)}, 0.9F);
    Lanes whole;
    Lanes partial;
    for (int i = 0; i < shape_.length; i++) whole.push_back(accessLane(i));
    Block* isWhole = std::exchange(b_.block, isPartial);
    for (int i = 0; i < shape_.length; i++) {
      Block* isClear = b_.continueIf({Cond::Ne, mask[i], graph_.i32(0)}, 0.5F);
      Node* value = accessLane(i);
      partial.push_back(b_.merge({{b_.block, value}, {isClear, zero(shape_)}}));
    }
    if (isWhole == nullptr || !b_.isReachable()) {
      b_.merge({{isWhole}, {b_.block}});
      return isWhole != nullptr ? whole : partial;
    }
    b_.merge({{isWhole}, {b_.block}});
    for (int i = 0; i < shape_.length; i++) whole[i] = b_.phi(b_.block, std::array{whole[i], partial[i]});
    return whole;
  }

  // length, base, offset, and for a masked load the mask and whether all lanes lie within bounds
  template <bool kIsMasked>
  Expansion load() {
    Node* base = memoryBase();
    Lanes mask = maskAt(kIsMasked ? 3 : SIZE_MAX);
    if (base == nullptr || mask.empty()) return std::nullopt;
    bool mayReadAll = !kIsMasked || arguments_[4]->isConst(1);
    auto loadLane = [&](int i) { return access(Op::Load, shape_, base, b_.pin(arguments_[2]), i, {}); };
    if (mayReadAll) return make(shape_, [&](int i) { return chooseLane(b_, mask[i], loadLane(i), zero(shape_)); });
    Lanes lanes = forSetLanes(mask, loadLane);
    return make(shape_, [&](int i) { return lanes[i]; });
  }

  // length, base, offset, vector, and for a masked store the mask
  template <bool kIsMasked>
  Expansion store() {
    Node* base = memoryBase();
    Lanes lanes = lanesAt(3, shape_);
    Lanes mask = maskAt(kIsMasked ? 4 : SIZE_MAX);
    if (base == nullptr || lanes.empty() || mask.empty()) return std::nullopt;
    forSetLanes(mask, [&](int i) {
      access(Op::Store, shape_, base, b_.pin(arguments_[2]), i, {lanes[i]});
      return zero(shape_);
    });
    return nullptr;
  }

  Intrinsic& call_;
  Builder& b_;
  Graph& graph_;
  std::vector<Shape> shapes_;  // For each argument that is a class.
  std::vector<Node*> arguments_;
  VectorShape shape_{};  // The first, which is that of the main operand or else of the result.
};

}  // namespace

Intrinsic::Expansion expandVectorOperation(Intrinsic& call) {
  if (!call.graph.tier().optimizes || !call.method.holder->isInitialized()) return std::nullopt;
  if (call.method.name == "maybeRebox") return call[0];
  return Operation(call).expand();
}

}  // namespace moka::jit
