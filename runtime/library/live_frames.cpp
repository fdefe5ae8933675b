#include "runtime/library/live_frames.h"

#include "runtime/bytecode/slot_liveness.h"
#include "runtime/code/compiled_method.h"
#include "runtime/code/object_stack.h"
#include "runtime/exec/debugging/frame_values.h"
#include "runtime/library/support.h"

namespace moka::library {
namespace {

struct LiveValues {
  std::vector<Value> locals;
  std::vector<Value> operands;
};

Value valueOf(Thread& self, Slot slot, bool isReference) {
  if (!isReference) return slot.l;
  return object_stack::holds(slot.ref) ? Handle() : self.handle(slot.ref);
}

LiveValues readInterpreted(Thread& self, InterpreterFrame& frame) {
  LiveValues values;
  int maxLocals = frame.method->maxLocals;
  SlotState state = frame.method->liveness().at(frame.bci(), [&](int slot) { return frame.local(slot).i; });
  for (int slot = 0; slot < maxLocals + frame.stackDepth(); slot++) {
    bool isDead = slot < maxLocals && !state.isLive(slot);
    Value value = isDead ? Handle() : valueOf(self, frame.local(slot), state.isReference(slot));
    (slot < maxLocals ? values.locals : values.operands).push_back(value);
  }
  return values;
}

LiveValues readCompiled(Thread& self, const Frame& frame, const Scope& scope) {
  LiveValues values;
  for (int slot = 0; slot < scope.localCount + scope.stackCount; slot++) {
    Location place = frame.code().image.values[scope.firstValue + slot];
    bool isAbsent = place.kind() == Location::Kind::Dead || place.kind() == Location::Kind::Virtual;
    Value value = isAbsent ? Handle() : valueOf(self, frame.read(place), place.isReference());
    (slot < scope.localCount ? values.locals : values.operands).push_back(value);
  }
  values.locals.resize(scope.method->maxLocals, Handle());
  return values;
}

// Stores an Object[] in a field of `info`, with each primitive value in a PrimitiveSlot.
Result<void> setValues(Thread& self, Handle info, std::string_view field, const std::vector<Value>& values) {
  std::vector<Handle> objects;
  for (Value value : values) {
    if (value.type() != BasicType::Reference) {
      value = MOKA_TRY(
          callStatic(self, info->klass(), "asPrimitive", "(J)Ljava/lang/LiveStackFrame$PrimitiveSlot;", {value}));
    }
    objects.push_back(value.asHandle());
  }
  Handle array = MOKA_TRY(newArrayFrom(self, classes.Object, objects));
  setField(info, field, array);
  return {};
}

}  // namespace

Result<void> describeLiveFrame(Thread& self, const JavaFrames& frame, bool isFrozen, Handle info) {
  constexpr int32_t kInterpreted = 1, kCompiled = 2;
  const Scope* scope = frame.scope();
  LiveValues values;
  if (frame.hasBegun()) {
    values = scope != nullptr ? readCompiled(self, frame.physical(), *scope)
                              : readInterpreted(self, frame.physical().interpreted());
  }
  std::vector<Value> locks;
  if (!isFrozen) {
    for (Object* lock : debugging::locksOf(frame)) locks.push_back(valueOf(self, {.ref = lock}, true));
  }
  setField(info, "mode", scope != nullptr ? kCompiled : kInterpreted);
  MOKA_TRY(setValues(self, info, "locals", values.locals));
  MOKA_TRY(setValues(self, info, "operands", values.operands));
  return setValues(self, info, "monitors", locks);
}

}  // namespace moka::library
