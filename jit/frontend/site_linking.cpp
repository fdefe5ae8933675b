#include "jit/frontend/site_linking.h"

#include "jit/frontend/parse_exceptions.h"
#include "jit/frontend/runtime_support.h"
#include "jit/opt/vm_layout.h"
#include "runtime/thread/thread.h"

namespace moka::jit {

Site* linkedSite(MethodParser& parser) {
  Site& site = siteAt(parser.method, parser.frame.bci());
  if (site.state != SiteState::Ready) {
    HandleScope scope(parser.compilation.self);
    if (!linkSite(parser.compilation.self, parser.method, parser.frame.bci())) return nullptr;
  }
  parser.oracle.facts.push_back({.kind = Fact::Kind::Site, .index = parser.frame.bci(), .method = &parser.method});
  if (site.state == SiteState::Ready || site.klass->isInitialized()) return &site;
  // A static method of the class itself needs no check. If it runs before initialisation is complete, it does so on the
  // initialising thread.
  if (site.klass == parser.compilation.method.holder && parser.compilation.method.isStatic()) return &site;
  if (parser.compilation.usesProfile() && site.klass->state == ClassState::Linked &&
      !parser.hasFailed(TrapReason::Unresolved)) {
    return nullptr;
  }
  Node* klass = parser.graph.address(site.klass);
  Access state = vmStateAt(MemoryType::U8, offsetof(Class, state));
  state.ordering = Ordering::Ordered;
  parser.b.unless({Cond::Eq, parser.b.load(state, klass), parser.graph.i32(static_cast<int>(ClassState::Initialized))},
                  [&] { callRuntime(parser, stubs::initializeClass(), Type::Void, {klass}); });
  return &site;
}

Node* linkLate(MethodParser& parser) {
  if (parser.compilation.usesProfile() && !parser.hasFailed(TrapReason::Unresolved))
    parser.trap(TrapReason::Unresolved);
  return callRuntime(parser, parser.compilation.feedback.linkStub(), Type::I64,
                     {parser.graph.address(&parser.method), parser.graph.i32(parser.frame.bci())});
}

Node* siteClass(MethodParser& parser) {
  if (Site* site = linkedSite(parser)) return parser.graph.address(site->klass);
  return parser.b.load(vmStateAt(MemoryType::U32, offsetof(Site, klass)), linkLate(parser));
}

}  // namespace moka::jit
