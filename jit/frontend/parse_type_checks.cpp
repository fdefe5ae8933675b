// checkcast and instanceof, and the class profiles that they share with calls.
#include <algorithm>

#include "jit/frontend/method_parser.h"
#include "jit/frontend/runtime_support.h"
#include "jit/ir/value_facts.h"
#include "jit/opt/vm_layout.h"

namespace moka::jit {
namespace {

constexpr uint32_t kLeastCountToSpeculate = 10;

}  // namespace

void MethodParser::profileClass(Node* object) {
  if (!compilation_.tier().gathersProfile) return;
  b_.add(Op::ProfileClass, Type::Void, {graph_.address(&profile_->typesAt(bci_)), object});
}

std::vector<MethodParser::SeenClass> MethodParser::seenClasses(Node* object, bool& isComplete) {
  isComplete = false;
  if (!compilation_.tier().optimizes || profile_ == nullptr) return {};
  TypeProfile types = profile_->typesAt(bci_);
  std::vector<SeenClass> seen;
  float total = static_cast<float>(types.others);
  for (int i = 0; i < TypeProfile::kWidth; i++) {
    Class* klass = types.classes[i];
    // The profile is shared with callers whose objects cannot come here.
    if (klass == nullptr || (object->refType.klass != nullptr && !klass->isSubtypeOf(object->refType.klass))) continue;
    if (!seen.empty() && seen[0].klass == klass) continue;
    CompilationScope::keep(klass);
    seen.push_back({klass, static_cast<float>(types.counts[i]) + 1});
    total += seen.back().share;
  }
  for (SeenClass& entry : seen) entry.share /= total;
  std::ranges::sort(seen, std::greater(), &SeenClass::share);
  isComplete = types.others == 0 && total > kLeastCountToSpeculate && !hasFailed(TrapReason::UnexpectedClass);
  return seen;
}

// The object is not null.
Node* MethodParser::speculateOnClass(Node* object, Class* klass) {
  Node* proof = speculate({Cond::Eq, loadClassOf(b_, object), graph_.address(klass)}, TrapReason::UnexpectedClass);
  return improve(object, b_.refine(object, proof, {klass, true, true}));
}

// Narrows the operand of a type test to what the profile has seen, if the test's outcome is not known anyway.
Node* MethodParser::speculateOnProfile(Node* object, Class* tested) {
  if (isInstance(oracle_, object->refType, tested) || !compilation_.usesProfile() || profile_ == nullptr) return object;
  bool isComplete;
  std::vector<SeenClass> seen = seenClasses(object, isComplete);
  if (!object->refType.nonNull) {
    if (seen.empty() || profile_->typesAt(bci_).nulls != 0 || hasFailed(TrapReason::UnexpectedNull)) return object;
    Node* proof = speculate({Cond::Ne, object, graph_.null()}, TrapReason::UnexpectedNull);
    object = improve(object, b_.refine(object, proof, {nullptr, false, true}));
  }
  bool isMonomorphic = isComplete && seen.size() == 1 && seen[0].klass->isSubtypeOf(tested) && !oracle_.isFinal(tested);
  return isMonomorphic ? speculateOnClass(object, seen[0].klass) : object;
}

void MethodParser::parseCheckCast() {
  Node* object = popValue();
  if (object->isNull()) return push(object);
  profileClass(object);
  auto requireCast = [&](Node* test, Node* klass) {
    return require({Cond::Ne, test, graph_.i32(0)}, TrapReason::ClassCheck, stubs::classCast(), {object, klass});
  };
  if (Site* site = linkedSite()) {
    object = speculateOnProfile(object, site->klass);
    Node* proof = requireCast(b_.instanceOf(object, site->klass, true), graph_.address(site->klass));
    return push(improve(object, b_.refine(object, proof, {site->klass, false, false})));
  }
  // Null passes without the class being resolved.
  Block* isNull = b_.continueIf({Cond::Ne, object, graph_.null()}, 0.5F);
  Node* klass = siteClass();
  requireCast(b_.add(Op::IsSubtype, Type::I32, {loadClassOf(b_, b_.pin(object)), klass}), klass);
  b_.merge({{isNull}, {b_.block}});
  push(b_.pin(object));
}

void MethodParser::parseInstanceOf() {
  Node* object = popValue();
  profileClass(object);
  if (Site* site = linkedSite())
    return push(b_.instanceOf(speculateOnProfile(object, site->klass), site->klass, false));
  Block* isNull = b_.continueIf({Cond::Ne, object, graph_.null()}, 0.5F);
  Node* klass = siteClass();
  Node* outcome = b_.add(Op::IsSubtype, Type::I32, {loadClassOf(b_, b_.pin(object)), klass});
  push(b_.merge({{isNull, graph_.i32(0)}, {b_.block, outcome}}));
}

}  // namespace moka::jit
