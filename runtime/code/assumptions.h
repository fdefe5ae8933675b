// Facts about the linked classes that compiled code may rest on. Linking a class that breaks one invalidates the
// code, before the class can have an instance.
#pragma once

#include <span>

#include "runtime/object/method.h"
#include "runtime/object/world_stopped.h"

namespace moka {

struct Assumption {
  enum class Kind : uint8_t {
    UniqueTarget,    // uniqueTarget(context, method) == target
    UniqueConcrete,  // uniqueConcreteSubtype(context) == subtype
    CallSiteTarget,  // The java.lang.invoke.CallSite in `callSite` has the target in `callSiteTarget`.
  };

  Kind kind;
  Class* context = nullptr;
  Method* method = nullptr;
  Method* target = nullptr;
  Class* subtype = nullptr;
  Object** callSite = nullptr;  // Root slots that live as long as the code.
  Object** callSiteTarget = nullptr;
  uint32_t callSiteKey = 0;  // Set by recordAssumptions().
};

// Both queries need a Running thread, and keep their answer loaded for its compilation.
//
// The one method that a call of `method` selects for all concrete subtypes of `context`, or null. If `context` is an
// interface, the receiver still has to be checked against it.
Method* uniqueTarget(Class* context, Method* method);

// The one concrete class among `context` and its subtypes, or null.
Class* uniqueConcreteSubtype(Class* context);

// Invalidates the code that assumes that no such class exists. The class has just been added to the class tree.
void invalidateCodeContradictedBy(Thread& self, Class* klass);

// Sets the target of a mutable or volatile call site.
void setCallSiteTarget(Thread& self, Handle callSite, Handle target);

// Running, and with hierarchyMutex held: registers the code, unless an assumption is already broken.
bool recordAssumptions(CompiledMethod* code, std::span<const Assumption> assumptions);

// Removes code that is being freed from the lists of dependents.
void forgetAssumptions(const WorldStopped& world, std::span<CompiledMethod* const> codes);

}  // namespace moka
