// The functions by which an agent asks for capabilities, and gives them back.
#include "runtime/service/jvmti/capabilities.h"

#include <bit>

#include "runtime/service/jvmti/function_table.h"

namespace moka::jvmti {
namespace {

// Guards each change of an environment's capabilities.
Mutex mutex{LockRank::Leaf};
std::atomic<Capabilities> everAcquired = 0;

// jvmtiCapabilities is 128 bit-fields, of which only the first 64 have a meaning.
using Bits = std::array<Capabilities, 2>;

void store(jvmtiCapabilities& result, Capabilities set) { result = std::bit_cast<jvmtiCapabilities>(Bits{set, 0}); }
Capabilities load(const jvmtiCapabilities& given) { return std::bit_cast<Bits>(given)[0]; }

// What the environment has or could get now. The caller holds the mutex.
Capabilities potentialOf(const Environment& env) {
  const Offers& offers = functionTable().offers;
  Capabilities potential =
      offers.always | (offers.onlyOnLoad & (phase == JVMTI_PHASE_ONLOAD ? ~0UL : everAcquired.load()));
  for (Environment* other = Environment::first(); other != nullptr; other = other->next) {
    potential &= ~(other->capabilities & offers.toOneAgent);
  }
  // Whether its hook takes part in retransformations is settled when it first enables the hook.
  if (env.hasEnabledClassHook && !env.isRetransformer) potential &= ~bitOf(Capability::RetransformClasses);
  return potential | env.capabilities;
}

Outcome<> getPotential(Environment& env, jvmtiCapabilities& result) {
  std::lock_guard lock(mutex);
  store(result, potentialOf(env));
  return {};
}

Outcome<> get(Environment& env, jvmtiCapabilities& result) {
  store(result, env.capabilities);
  return {};
}

Outcome<> add(Environment& env, const jvmtiCapabilities& wanted) {
  {
    std::lock_guard lock(mutex);
    if ((load(wanted) & ~potentialOf(env)) != 0) return JVMTI_ERROR_NOT_AVAILABLE;
    env.capabilities |= load(wanted);
    everAcquired |= load(wanted);
    if (env.has(Capability::RetransformClasses)) env.isRetransformer = true;
  }
  capabilitiesAcquired.announce();
  return {};
}

Outcome<> relinquish(Environment& env, const jvmtiCapabilities& unwanted) {
  std::lock_guard lock(mutex);
  env.capabilities &= ~load(unwanted);
  return {};
}

const Subscription kFunctions(tableIsBeingFilled, [](FunctionTable& table) {
  fill<getPotential, kOnLoadOrLive>(table.GetPotentialCapabilities);
  fill<get, kAnyPhase>(table.GetCapabilities);
  fill<add, kOnLoadOrLive>(table.AddCapabilities);
  fill<relinquish, kOnLoadOrLive>(table.RelinquishCapabilities);
});

}  // namespace

bool wasEverAcquired(Capability capability) { return (everAcquired & bitOf(capability)) != 0; }

}  // namespace moka::jvmti
