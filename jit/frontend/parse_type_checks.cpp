#include "jit/frontend/parse_type_checks.h"

#include "jit/frontend/class_speculation.h"
#include "jit/frontend/parse_exceptions.h"
#include "jit/frontend/runtime_support.h"
#include "jit/frontend/site_linking.h"
#include "jit/opt/vm_layout.h"

namespace moka::jit {

void parseCheckCast(MethodParser& parser) {
  Node* object = parser.frame.pop();
  if (object->isNull()) return parser.frame.push(object);
  profileClass(parser, object);
  auto requireCast = [&](Node* test, Node* klass) {
    return require(parser, {Cond::Ne, test, parser.graph.i32(0)}, TrapReason::ClassCheck, stubs::classCast(),
                   {object, klass});
  };
  if (Site* site = linkedSite(parser)) {
    object = speculateOnProfile(parser, object, site->klass);
    Node* proof = requireCast(parser.b.instanceOf(object, site->klass, true), parser.graph.address(site->klass));
    return parser.frame.push(
        parser.frame.replaceByRefined(object, parser.b.refine(object, proof, {site->klass, false, false})));
  }
  // Null passes without the class being resolved.
  Block* isNull = parser.b.continueIf({Cond::Ne, object, parser.graph.null()}, 0.5F);
  Node* klass = siteClass(parser);
  requireCast(parser.b.add(Op::IsSubtype, Type::I32, {loadClassOf(parser.b, parser.b.pin(object)), klass}), klass);
  parser.b.merge({{isNull}, {parser.b.block}});
  parser.frame.push(parser.b.pin(object));
}

void parseInstanceOf(MethodParser& parser) {
  Node* object = parser.frame.pop();
  profileClass(parser, object);
  if (Site* site = linkedSite(parser))
    return parser.frame.push(parser.b.instanceOf(speculateOnProfile(parser, object, site->klass), site->klass, false));
  Block* isNull = parser.b.continueIf({Cond::Ne, object, parser.graph.null()}, 0.5F);
  Node* klass = siteClass(parser);
  Node* outcome = parser.b.add(Op::IsSubtype, Type::I32, {loadClassOf(parser.b, parser.b.pin(object)), klass});
  parser.frame.push(parser.b.merge({{isNull, parser.graph.i32(0)}, {parser.b.block, outcome}}));
}

}  // namespace moka::jit
