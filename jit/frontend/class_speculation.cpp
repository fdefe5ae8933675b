#include "jit/frontend/class_speculation.h"

#include <algorithm>

#include "jit/ir/value_facts.h"
#include "jit/opt/vm_layout.h"

namespace moka::jit {
namespace {

constexpr uint32_t kLeastCountToSpeculate = 10;

}  // namespace

void profileClass(MethodParser& parser, Node* object) {
  if (!parser.compilation.tier().gathersProfile) return;
  parser.b.add(Op::ProfileClass, Type::Void,
               {parser.graph.address(&parser.profile->typesAt(parser.frame.bci())), object});
}

std::vector<SeenClass> seenClasses(MethodParser& parser, Node* object, bool& isComplete) {
  isComplete = false;
  if (parser.guidingProfile() == nullptr) return {};
  TypeProfile types = parser.profile->typesAt(parser.frame.bci());
  std::vector<SeenClass> seen;
  float total = static_cast<float>(types.others);
  for (int i = 0; i < TypeProfile::kWidth; i++) {
    Class* klass = types.classes[i];
    // Skip classes that the object cannot have here. They come from other callers of an inlined method, which share its
    // profile.
    if (klass == nullptr || (object->refType.klass != nullptr && !klass->isSubtypeOf(object->refType.klass))) continue;
    if (!seen.empty() && seen[0].klass == klass) continue;
    CompilationScope::keep(klass);
    parser.oracle.facts.push_back({.kind = Fact::Kind::SeenClass, .klass = klass});
    seen.push_back({klass, static_cast<float>(types.counts[i]) + 1});
    total += seen.back().share;
  }
  for (SeenClass& entry : seen) entry.share /= total;
  std::ranges::sort(seen, std::greater(), &SeenClass::share);
  isComplete = types.others == 0 && total > kLeastCountToSpeculate && !parser.hasFailed(TrapReason::UnexpectedClass);
  return seen;
}

Node* speculateOnClass(MethodParser& parser, Node* object, Class* klass) {
  Node* proof = parser.speculate({Cond::Eq, loadClassOf(parser.b, object), parser.graph.address(klass)},
                                 TrapReason::UnexpectedClass);
  return parser.frame.replaceByRefined(object, parser.b.refine(object, proof, {klass, true, true}));
}

Node* speculateOnProfile(MethodParser& parser, Node* object, Class* tested) {
  if (isInstance(parser.oracle, object->refType, tested) || !parser.compilation.usesProfile() ||
      parser.profile == nullptr)
    return object;
  bool isComplete;
  std::vector<SeenClass> seen = seenClasses(parser, object, isComplete);
  if (!object->refType.nonNull) {
    if (seen.empty() || parser.profile->typesAt(parser.frame.bci()).nulls != 0 ||
        parser.hasFailed(TrapReason::UnexpectedNull))
      return object;
    Node* proof = parser.speculate({Cond::Ne, object, parser.graph.null()}, TrapReason::UnexpectedNull);
    object = parser.frame.replaceByRefined(object, parser.b.refine(object, proof, {nullptr, false, true}));
  }
  bool isMonomorphic =
      isComplete && seen.size() == 1 && seen[0].klass->isSubtypeOf(tested) && !parser.oracle.isFinal(tested);
  return isMonomorphic ? speculateOnClass(parser, object, seen[0].klass) : object;
}

}  // namespace moka::jit
