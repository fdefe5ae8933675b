// Tracks the assumptions that compiled code makes about the class hierarchy and about call sites' targets, and
// invalidates the code when one is broken. Linking a class does that before the class can have an instance.
#pragma once

#include <span>
#include <vector>

#include "runtime/object/method.h"
#include "runtime/object/world_stopped.h"

namespace moka {

struct Assumption {
  enum class Kind : uint8_t {
    UniqueTarget,    // uniqueTarget(context, method) == target
    UniqueConcrete,  // uniqueConcreteSubtype(context) == subtype
    KnownTargets,    // allTargets(context, method) has not changed since its `stamp`.
    CallSiteTarget,  // The java.lang.invoke.CallSite in `callSite` has the target in `callSiteTarget`.
  };

  Kind kind;
  Class* context = nullptr;
  Method* method = nullptr;
  Method* target = nullptr;
  Class* subtype = nullptr;
  uint64_t stamp = 0;
  Object** callSite = nullptr;  // Root slots that live as long as the code.
  Object** callSiteTarget = nullptr;
  uint32_t callSiteKey = 0;  // Set by recordAssumptions().
};

// Class hierarchy analysis. The queries need a Running thread, and keep their answer loaded for the current
// compilation.
//
// The one method that a call of `method` selects for all concrete subtypes of `context`, or null. If `context` is an
// interface, the receiver still has to be checked against it.
Method* uniqueTarget(Class* context, Method* method);

// All methods that a call of `method` may select for the concrete subtypes of `context`, and the assumption that this
// stays so. There are none if they are too many, or not known.
std::pair<std::vector<Method*>, Assumption> allTargets(Class* context, Method* method);
// The one concrete class among `context` and its subtypes, or null.
Class* uniqueConcreteSubtype(Class* context);

// Invalidates the code that assumes that no such class exists. The class has just been added to the class tree.
void invalidateCodeContradictedBy(Thread& self, Class* klass);

// Sets the target of a mutable or volatile call site, and invalidates the code that assumed the old target.
void setCallSiteTarget(Thread& self, Handle callSite, Handle target);

// Registers the code as depending on the assumptions. Returns false, and registers nothing, if one of them no longer
// holds. The caller is Running and holds hierarchyMutex.
bool recordAssumptions(CompiledMethod* code, std::span<const Assumption> assumptions);

// Removes code that is being freed from the lists of dependents.
void forgetAssumptions(const WorldStopped& world, std::span<CompiledMethod* const> codes);

}  // namespace moka
