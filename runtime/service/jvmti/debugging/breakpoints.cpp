// Sets and clears breakpoints. Only one agent at a time can have them.
#include <map>

#include "runtime/bytecode/bytecodes.h"
#include "runtime/exec/debugging/interests.h"
#include "runtime/object/class_group.h"
#include "runtime/object/events.h"
#include "runtime/service/jvmti/debugging/running_bodies.h"
#include "runtime/service/jvmti/function_table.h"

namespace moka::jvmti {
namespace {

using debugging::StopKind;

struct Breakpoint {
  Environment* owner;
  Class* holder;
  // The body that the agent named, and the earlier ones with equivalent bytecode that were still running.
  std::vector<Method*> bodies;
};

// By method and bci. It is used only while the world is stopped.
std::map<std::pair<jmethodID, int>, Breakpoint> breakpoints;

Outcome<int> checkLocation(const Method& method, jlocation location) {
  if (location < 0 || location >= method.codeLength) return JVMTI_ERROR_INVALID_LOCATION;
  int bci = 0;
  while (bci < location && Instruction(method.code(), bci).isWellFormed())
    bci = Instruction(method.code(), bci).nextBci();
  if (bci != location) return JVMTI_ERROR_INVALID_LOCATION;
  return bci;
}

using Breakpoints = decltype(breakpoints);

// Returns the one after it.
Breakpoints::iterator remove(const WorldStopped& world, Breakpoints::iterator entry) {
  for (Method* body : entry->second.bodies) debugging::setStop(*body, entry->first.second, StopKind::Breakpoint, false);
  auto next = breakpoints.erase(entry);
  if (breakpoints.empty()) debugging::noteNoStopsLeft(world, StopKind::Breakpoint);
  return next;
}

template <typename Test>
void clearIf(const WorldStopped& world, Test test) {
  for (auto entry = breakpoints.begin(); entry != breakpoints.end();)
    entry = test(entry->second) ? remove(world, entry) : std::next(entry);
}

// The id is looked up only once the world has stopped, since a redefinition may come first.
Outcome<> set(Call call, jmethodID id, jlocation location) {
  StopTheWorld world(call.self);
  if (!isValid(id)) return JVMTI_ERROR_INVALID_METHODID;
  Method& method = bodyOf(id);
  int bci = MOKA_TRY(checkLocation(method, location));
  auto [entry, isNew] = breakpoints.try_emplace({id, bci}, Breakpoint{&call.env, method.holder, {&method}});
  if (!isNew) return JVMTI_ERROR_DUPLICATE;
  std::vector<Method*>& bodies = entry->second.bodies;
  if (method.holder->current != method.holder->original) {
    for (Method* body : replacedBodiesInUse(world)) {
      if (body != &method && &body->identity() == &method.identity() && body->generation == method.generation)
        bodies.push_back(body);
    }
  }
  for (Method* body : bodies) debugging::setStop(*body, bci, StopKind::Breakpoint, true);
  debugging::leaveCodeWithStops(call.self, world);
  return {};
}

Outcome<> clear(Call call, jmethodID id, jlocation location) {
  StopTheWorld world(call.self);
  if (!isValid(id)) return JVMTI_ERROR_INVALID_METHODID;
  auto entry = breakpoints.find({id, MOKA_TRY(checkLocation(bodyOf(id), location))});
  if (entry == breakpoints.end()) return JVMTI_ERROR_NOT_FOUND;
  remove(world, entry);
  return {};
}

void clearOfClass(const WorldStopped& world, Class& klass) {
  clearIf(world, [&](const Breakpoint& breakpoint) { return breakpoint.holder == &klass; });
}

void clearOfAgent(Environment& env) {
  Thread* self = Thread::current();
  if (self == nullptr || !wasEverAcquired(Capability::BreakpointEvents)) return;
  RunningScope running(*self);
  StopTheWorld world(*self);
  clearIf(world, [&](const Breakpoint& breakpoint) { return breakpoint.owner == &env; });
}

void forgetUnloading(const WorldStopped& world, const Unloading& /*unloading*/) {
  for (auto& entry : breakpoints)
    std::erase_if(entry.second.bodies, [](Method* body) { return !body->group().isReached; });
  clearIf(world, [](const Breakpoint& breakpoint) { return breakpoint.bodies.empty(); });
}

const Subscription kFunctions(tableIsBeingFilled, [](FunctionTable& table) {
  constexpr Capability kNeeded = Capability::BreakpointEvents;
  table.offerOnLoad(kNeeded);
  table.offers.toOneAgent |= bitOf(kNeeded);
  fill<set, kLive, kNeeded>(table.SetBreakpoint);
  fill<clear, kLive, kNeeded>(table.ClearBreakpoint);
  events::classRedefined.listen(clearOfClass);
  events::classesUnloading.listen(forgetUnloading);
  environmentDisposed.listen(clearOfAgent);
});

}  // namespace
}  // namespace moka::jvmti
