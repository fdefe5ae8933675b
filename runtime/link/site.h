// What a bytecode that names a class or member is linked to. All tiers share a method's sites and link them here, so
// they agree on initialisation order and on errors.
#pragma once

#include "runtime/base/result.h"
#include "runtime/object/method.h"

namespace moka {

enum class SiteState : uint8_t {
  Unlinked,
  Linked,  // The fields are set, but a class that the bytecode initialises is not yet initialised.
  Ready,
};

enum class Dispatch : uint8_t {
  Direct,     // Calls `method`.
  Virtual,    // Calls the Method at `offset` in the receiver's class.
  Interface,  // Checks the receiver against `klass`, then calls the Method at `offset` in the receiver's table for
              // the holder of `method`.
};

// There is one for each field access and invoke, and for new, anewarray, multianewarray, checkcast and instanceof.
struct Site {
  std::atomic<SiteState> state;
  Dispatch dispatch;
  BasicType type;  // Of the field or the result.
  bool isVolatile : 1;
  bool checksReceiver : 1;   // A Direct or Virtual call whose receiver must be an instance of `klass`.
  bool isInterfaceCall : 1;  // By its opcode, whatever the dispatch.
  uint16_t bci;
  uint16_t argumentSlots;  // On the operand stack: with the receiver, and without the appendix.
  int32_t offset;          // Of the field, or see Dispatch.
  Low<Class> klass;        // The class to make or test; for anewarray the array class. A static member's holder.
  Low<Field> field;
  Low<Method> method;
  // For a static field, its holder's mirror. For invokedynamic and the signature-polymorphic calls that the JDK
  // links, the appendix, if there is one: it is passed to the static `method` as a last argument.
  Low<Object*> root;
  uint32_t resultTable;  // The interpreter's dispatch table for after the call.
};
static_assert(sizeof(Site) == 32);

// Makes the method's sites and the interpreter's copy of its code, once. Never safepoints.
void prepareMethod(Method& method);

// The method is prepared, and the bytecode is one that has a site.
Site& siteAt(Method& method, int bci);

// Does all the linking and initialisation that the bytecode needs before it runs. In a QuietScope it initialises
// nothing, and succeeds with a Linked site.
Result<Site*> linkSite(Thread& self, Method& method, int bci);

// For a receiver that is no instance of the site's `klass`.
Thrown raiseWrongReceiver(Thread& self, const Site& site, Class* receiver);

// What a linked call runs for such a receiver, where the tables alone cannot say.
Result<Method*> selectTarget(Thread& self, const Site& site, Class* receiver);

}  // namespace moka
