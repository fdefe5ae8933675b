// Links, at run time, the sites and constants that were still unlinked when their method was compiled. Compiled code
// calls these functions each time it reaches one.
#include "jit/policy/callbacks.h"
#include "jit/policy/retirement.h"
#include "jit/policy/thresholds.h"
#include "jit/policy/tier_state.h"
#include "runtime/code/frame.h"
#include "runtime/exec/runtime_calls.h"
#include "runtime/link/constants.h"
#include "runtime/link/site.h"

namespace moka::jit {
namespace {

using namespace thresholds;

// Counts one such call. When the code has made too many, retires it, so that it is compiled again with the sites that
// are linked by now. The limit grows with the method's recompilations.
void onLateLink(Thread& self) {
  Frame frame = Frame::top(self);
  CompiledMethod& code = frame.code();
  uint32_t limit = kLateLinksToRecompile << std::min<int>(TierState::of(*code.method).recompilations / 2, 16);
  if (++CodeRecord::of(code).lateLinks < limit) return;
  retire(code);
  frame.deoptimizeOnReturn();
}

Result<Site*> linkLate(Thread& self, Method* method, int32_t bci) {
  Site* site = &siteAt(*method, bci);
  if (site->state != SiteState::Ready) site = MOKA_TRY(linkSite(self, *method, bci));
  onLateLink(self);
  return site;
}

Result<Value> resolveLate(Thread& self, ClassVersion* from, int32_t index) {
  Value value = MOKA_TRY(resolveConstant(self, *from, index));
  onLateLink(self);
  return value;
}

}  // namespace

CodeAddress callbacks::linkSite() { return runtimeStub<linkLate>(); }
CodeAddress callbacks::resolveConstant() { return runtimeStub<resolveLate>(); }

}  // namespace moka::jit
