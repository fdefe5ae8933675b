// Code is listed under the very fact that it rests on. So linking a class costs one step for each fact about its
// supertypes, and setting a call site's target one for each user of that site, however much other code there is.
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

// Code stays listed until it is invalid, so that each thread which breaks its assumption waits for that.
using Dependents = std::unordered_set<CompiledMethod*>;

// What all concrete subtypes of a class have in common: the Method that they select for a call, or their Class.
// Linking keeps it up to date, so the subtypes are walked only for the first query.
struct Fact {
  void* common = nullptr;  // Null while there is no concrete subtype, and once they differ.
  bool isMixed = false;
  Dependents dependents;

  void admit(Class* concrete, Method* method) {
    void* own = concrete;
    if (method != nullptr) own = concrete->isSubtypeOf(method->holder) ? selectMethod(concrete, method) : nullptr;
    isMixed |= own == nullptr || (common != nullptr && own != common);
    common = isMixed ? nullptr : own;
  }
};

// The users of the call sites that have one identity hash.
struct CallSiteUsers {
  Dependents dependents;
  bool mayBeBroken = false;
};

// Both are guarded by hierarchyMutex. The facts are by context, and then by method, or null for the class.
std::unordered_map<Class*, std::unordered_map<Method*, Fact>> facts;
std::unordered_map<uint32_t, CallSiteUsers> callSiteUsers;

// Zero while the call site has no identity hash, and thus no users.
uint32_t keyOf(Object* callSite) { return callSite->mark.load() >> mark::kHashShift; }

// Null if the subtypes differ or are not known. The mutex is held.
void* commonAnswer(Class* context, Method* method) {
  Class* root = context->isInterface() ? context->implementor.get() : context;
  if (root == nullptr || root->isInterface() || !root->isInHierarchy) return nullptr;
  auto [entry, isNew] = facts[context].try_emplace(method);
  Fact& fact = entry->second;
  for (Class* klass = root; isNew && klass != nullptr && !fact.isMixed; klass = nextInClassTree(root, klass)) {
    if (!klass->isAbstract()) fact.admit(klass, method);
  }
  return fact.common;
}

bool holds(const Assumption& assumption) {
  if (assumption.kind == Assumption::Kind::UniqueTarget)
    return commonAnswer(assumption.context, assumption.method) == assumption.target;
  if (assumption.kind == Assumption::Kind::UniqueConcrete)
    return commonAnswer(assumption.context, nullptr) == assumption.subtype;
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

void admitSubtype(Class* context, Class* concrete, std::vector<CompiledMethod*>& broken) {
  auto known = facts.find(context);
  if (known == facts.end()) return;
  for (auto& [method, fact] : known->second) {
    fact.admit(concrete, method);
    if (!fact.isMixed) continue;
    dropInvalid(fact.dependents);
    broken.insert(broken.end(), fact.dependents.begin(), fact.dependents.end());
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

// Only a fact that code rests on is sure to name no unloaded class, as that code keeps them or is freed with them.
void dropFactsThatUnloadingOutdates(const WorldStopped& /*world*/, std::span<Class* const> /*unloading*/) {
  for (auto& [context, byMethod] : facts) {
    std::erase_if(byMethod, [](const auto& entry) { return entry.second.dependents.empty(); });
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

Class* uniqueConcreteSubtype(Class* context) {
  std::lock_guard lock(hierarchyMutex);
  auto* subtype = static_cast<Class*>(commonAnswer(context, nullptr));
  if (subtype != nullptr) CompilationScope::keep(subtype);
  return subtype;
}

// Threads that race to link the class each invalidate what is left, so none makes an instance too early.
void invalidateCodeContradictedBy(Thread& self, Class* klass) {
  if (klass->isAbstract()) return;
  std::vector<CompiledMethod*> broken;
  {
    std::lock_guard lock(hierarchyMutex);
    for (Class* ancestor = klass->super; ancestor != nullptr; ancestor = ancestor->super)
      admitSubtype(ancestor, klass, broken);
    for (Class* type : klass->hashedSupertypes) {
      if (type->isInterface()) admitSubtype(type, klass, broken);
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
