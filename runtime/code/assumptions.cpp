// Compiled code is listed under each fact that it assumes. So linking a class takes one step for each fact about its
// supertypes, and setting a call site's target takes one for each user of that site, however much other code there is.
// Code stays listed until it has been invalidated, so that every thread that breaks the same assumption finds it and
// waits for the invalidation.
#include "runtime/code/assumptions.h"

#include <algorithm>
#include <unordered_map>

#include "runtime/code/class_tree.h"
#include "runtime/code/compiled_method.h"
#include "runtime/code/dispatch_tables.h"
#include "runtime/object/class_group.h"
#include "runtime/object/events.h"
#include "runtime/object/heap.h"
#include "runtime/object/well_known.h"
#include "runtime/thread/identity_hash.h"

namespace moka {
namespace {

using Dependents = std::unordered_set<CompiledMethod*>;

uint64_t latestStamp = 0;  // Guarded by hierarchyMutex.

// The answers that the concrete subtypes of a class give to a question: which Method they select for a call, or else
// which Class they are. Linking keeps it up to date, so only the first query walks the subtypes.
struct Fact {
  static constexpr size_t kMostAnswers = 8;

  struct Answer {
    void* value;
    const ClassGroup* group;
  };

  std::vector<Answer> answers;
  bool isOpenEnded = false;  // There are too many answers, or a subtype has none. None are listed then.
  bool mayBeBroken = false;  // It has changed, and some dependents may not be invalid yet.
  uint64_t stamp = ++latestStamp;
  Dependents dependents;

  void* onlyAnswer() const { return answers.size() == 1 ? answers[0].value : nullptr; }

  // Updates the fact for one more concrete subtype.
  void addSubtype(Class* concrete, Method* method) {
    Answer own{concrete, concrete->group};
    if (method != nullptr) {
      Method* target = concrete->isSubtypeOf(method->holder) ? selectMethod(concrete, method) : nullptr;
      own = {target, target != nullptr ? target->holder->group : nullptr};
    }
    if (isOpenEnded || std::ranges::count(answers, own.value, &Answer::value) != 0) return;
    answers.push_back(own);
    if (own.value == nullptr || answers.size() > kMostAnswers) {
      isOpenEnded = true;
      answers = {};
    }
    stamp = ++latestStamp;
    mayBeBroken = true;
  }
};

// The code that depends on a call site's target. Call sites move, so they are keyed by identity hash, and several may
// share one entry.
struct CallSiteUsers {
  Dependents dependents;
  bool mayBeBroken = false;
};

// Both maps are guarded by hierarchyMutex. A fact is keyed by its context class, and then by the method that is called,
// or by null if it is about the unique concrete subtype.
std::unordered_map<Class*, std::unordered_map<Method*, Fact>> facts;
std::unordered_map<uint32_t, CallSiteUsers> callSiteUsers;

// A call site's key in callSiteUsers. It is zero if the site has no identity hash yet, in which case it has no users.
uint32_t keyOf(Object* callSite) { return callSite->mark.load() >> mark::kHashShift; }

// Returns the fact, which it first makes from the classes under `root` if it is new. The caller holds hierarchyMutex.
Fact& factAbout(Class* context, Method* method, Class* root) {
  auto [entry, isNew] = facts[context].try_emplace(method);
  Fact& fact = entry->second;
  for (Class* klass = root; isNew && klass != nullptr && !fact.isOpenEnded; klass = nextInClassTree(root, klass)) {
    if (!klass->isAbstract() && klass->isSubtypeOf(context)) fact.addSubtype(klass, method);
  }
  return fact;
}

// Returns the Method or Class that all concrete subtypes of `context` have in common, or null if they differ or are not
// known. The caller holds hierarchyMutex.
void* commonAnswer(Class* context, Method* method) {
  Class* root = context->isInterface() ? context->implementor.get() : context;
  if (root == nullptr || root->isInterface() || !root->isInHierarchy) return nullptr;
  return factAbout(context, method, root).onlyAnswer();
}

// The implementors of an interface may be anywhere in the tree.
Fact& factAboutTargets(Class* context, Method* method) {
  return factAbout(context, method, context->isInterface() ? classes.Object : context);
}

bool holds(const Assumption& assumption) {
  if (assumption.kind == Assumption::Kind::UniqueTarget)
    return commonAnswer(assumption.context, assumption.method) == assumption.target;
  if (assumption.kind == Assumption::Kind::UniqueConcrete)
    return commonAnswer(assumption.context, nullptr) == assumption.subtype;
  if (assumption.kind == Assumption::Kind::KnownTargets)
    return factAboutTargets(assumption.context, assumption.method).stamp == assumption.stamp;
  return heap::load(*assumption.callSite, offsets.CallSite_target) == *assumption.callSiteTarget;
}

bool hasStaleCallSite(const CompiledMethod& code) {
  return std::ranges::any_of(code.assumptions, [](const Assumption& assumption) {
    return assumption.kind == Assumption::Kind::CallSiteTarget && !holds(assumption);
  });
}

void dropInvalid(Dependents& dependents) {
  std::erase_if(dependents, [](CompiledMethod* code) { return code->isInvalid.load(); });
}

// Updates the facts about `context` for a new concrete subtype, and adds the code that this contradicts to `broken`.
void updateFacts(Class* context, Class* concrete, std::vector<CompiledMethod*>& broken) {
  auto known = facts.find(context);
  if (known == facts.end()) return;
  for (auto& [method, fact] : known->second) {
    fact.addSubtype(concrete, method);
    if (!fact.mayBeBroken) continue;
    dropInvalid(fact.dependents);
    auto isStale = [context, subject = method, &now = fact](const Assumption& it) {
      if (it.context != context || it.method != subject) return false;
      return it.kind == Assumption::Kind::KnownTargets ? it.stamp != now.stamp : now.onlyAnswer() == nullptr;
    };
    size_t earlier = broken.size();
    for (CompiledMethod* code : fact.dependents) {
      if (std::ranges::any_of(code->assumptions, isStale)) broken.push_back(code);
    }
    fact.mayBeBroken = broken.size() != earlier;
  }
}

void forget(CompiledMethod* code, const Assumption& assumption) {
  if (assumption.kind == Assumption::Kind::CallSiteTarget) {
    auto users = callSiteUsers.find(assumption.callSiteKey);
    if (users == callSiteUsers.end()) return;
    users->second.dependents.erase(code);
    if (users->second.dependents.empty()) callSiteUsers.erase(users);
  } else if (auto known = facts.find(assumption.context); known != facts.end()) {
    if (auto fact = known->second.find(assumption.method); fact != known->second.end())
      fact->second.dependents.erase(code);
  }
}

// Drops the facts that no code depends on, and those that name an unloaded class. Valid code depends on none of the
// latter: it either keeps its classes loaded, or has been freed along with them.
void dropFactsThatUnloadingOutdates(const WorldStopped& /*world*/, const Unloading& /*unloading*/) {
  for (auto& [context, byMethod] : facts) {
    std::erase_if(byMethod, [](const auto& entry) {
      auto isUnloading = [](Fact::Answer answer) { return !answer.group->isReached; };
      return entry.second.dependents.empty() || std::ranges::any_of(entry.second.answers, isUnloading);
    });
  }
  std::erase_if(facts, [](const auto& entry) { return entry.second.empty() || !entry.first->group->isReached; });
}

const Subscription kOnUnloading(events::classesUnloading, dropFactsThatUnloadingOutdates);

}  // namespace

Method* uniqueTarget(Class* context, Method* method) {
  std::lock_guard lock(hierarchyMutex);
  auto* target = static_cast<Method*>(commonAnswer(context, method));
  if (target != nullptr) CompilationScope::keep(target->holder);
  return target;
}

std::pair<std::vector<Method*>, Assumption> allTargets(Class* context, Method* method) {
  std::lock_guard lock(hierarchyMutex);
  if (!context->isInHierarchy) return {};
  const Fact& fact = factAboutTargets(context, method);
  std::vector<Method*> targets;
  for (Fact::Answer answer : fact.answers)
    CompilationScope::keep(targets.emplace_back(static_cast<Method*>(answer.value))->holder);
  return {targets, {.kind = Assumption::Kind::KnownTargets, .context = context, .method = method, .stamp = fact.stamp}};
}

Class* uniqueConcreteSubtype(Class* context) {
  std::lock_guard lock(hierarchyMutex);
  auto* subtype = static_cast<Class*>(commonAnswer(context, nullptr));
  if (subtype != nullptr) CompilationScope::keep(subtype);
  return subtype;
}

// If several threads link the class at once, each of them invalidates whatever is still valid. So none can go on to
// make an instance while contradicted code may still run.
void invalidateCodeContradictedBy(Thread& self, Class* klass) {
  if (klass->isAbstract()) return;
  std::vector<CompiledMethod*> broken;
  {
    std::lock_guard lock(hierarchyMutex);
    for (Class* ancestor = klass->super; ancestor != nullptr; ancestor = ancestor->super)
      updateFacts(ancestor, klass, broken);
    for (Class* type : klass->hashedSupertypes) {
      if (type->isInterface()) updateFacts(type, klass, broken);
    }
  }
  invalidateCode(self, broken);
}

void setCallSiteTarget(Thread& self, Handle callSite, Handle target) {
  std::vector<CompiledMethod*> broken;
  {
    std::lock_guard lock(hierarchyMutex);
    bool changes = heap::load(callSite.get(), offsets.CallSite_target) != target.get();
    heap::store(callSite.get(), offsets.CallSite_target, target.get());
    auto known = callSiteUsers.find(keyOf(callSite.get()));
    if (known == callSiteUsers.end()) return;
    CallSiteUsers& users = known->second;
    if (!changes && !users.mayBeBroken) return;
    dropInvalid(users.dependents);
    for (CompiledMethod* code : users.dependents) {
      if (hasStaleCallSite(*code)) broken.push_back(code);
    }
    users.mayBeBroken = !broken.empty();
  }
  invalidateCode(self, broken);
}

bool recordAssumptions(CompiledMethod* code, std::span<const Assumption> assumptions) {
  if (!std::ranges::all_of(assumptions, holds)) return false;
  code->assumptions.assign(assumptions.begin(), assumptions.end());
  for (Assumption& assumption : code->assumptions) {
    if (assumption.kind == Assumption::Kind::CallSiteTarget) {
      identityHash(*Thread::current(), *assumption.callSite);
      assumption.callSiteKey = keyOf(*assumption.callSite);
      callSiteUsers[assumption.callSiteKey].dependents.insert(code);
    } else {
      facts[assumption.context][assumption.method].dependents.insert(code);
    }
  }
  return true;
}

void forgetAssumptions(const WorldStopped& /*world*/, std::span<CompiledMethod* const> codes) {
  for (CompiledMethod* code : codes) {
    for (const Assumption& assumption : code->assumptions) forget(code, assumption);
  }
}

}  // namespace moka
