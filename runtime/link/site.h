// A Site holds the result of linking one bytecode that names a class or a member. All tiers share a method's sites and
// link them here, so they agree on the order of initialisation and on errors.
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

// There is one Site for each field access and invoke, and for new, anewarray, multianewarray, checkcast and instanceof.
// Linking sets `state` last, so a thread that reads any state but Unlinked may read the results without a lock.
struct Site {
  std::atomic<SiteState> state;
  Dispatch dispatch;
  BasicType type;  // The type of the field, or of the call's result.
  bool isVolatile : 1;
  bool checksReceiver : 1;   // A Direct or Virtual call whose receiver must be an instance of `klass`.
  bool isInterfaceCall : 1;  // The opcode is invokeinterface, whatever the dispatch.
  uint16_t bci;
  uint16_t argumentSlots;  // The slots that the call pops: with the receiver, and without the appendix.
  int32_t offset;          // The field's offset. For a call, see Dispatch.
  // The class to allocate or test for, which for anewarray is the array class. For a member, its holder, or the class
  // that a receiver is checked against.
  Low<Class> klass;
  Low<Field> field;
  Low<Method> method;
  // A root slot. For a static field it holds the mirror of the field's holder. For invokedynamic and the
  // signature-polymorphic calls that the JDK links, it holds the appendix, if any, which `method` takes as its last
  // argument.
  Low<Object*> root;
  uint32_t resultTable;  // The interpreter's dispatch table for after the call.
};
static_assert(sizeof(Site) == 32);

// Allocates the method's sites and the interpreter's copy of its bytecode, unless that is done. It sets
// Method::quickCode last, so a thread that sees that also sees the sites. Never reaches a safepoint.
void prepareMethod(Method& method);

// Returns the site of the bytecode at `bci`. The method must be prepared, and the bytecode must be one that has a site.
Site& siteAt(Method& method, int bci);

// Does all the linking and class initialisation that the bytecode at `bci` needs before it runs, and returns its site.
// In a QuietScope it initialises nothing, so the site may come back Linked rather than Ready.
Result<Site*> linkSite(Thread& self, Method& method, int bci);

// Throws the error for a call whose receiver is not an instance of the site's `klass`.
Thrown raiseWrongReceiver(Thread& self, const Site& site, Class* receiver);

// Returns the method that a linked call runs for a receiver of this class, or throws if the receiver does not fit. It
// is the slow path, for when the dispatch tables alone cannot decide.
Result<Method*> selectTarget(Thread& self, const Site& site, Class* receiver);

}  // namespace moka
