// Watches fields for reads and writes. Each bytecode that may use a watched field gets a stop, so only the methods that
// mention the field are interpreted. Only one agent at a time can watch for reads, and one for writes.
#include <map>

#include "runtime/bytecode/bytecodes.h"
#include "runtime/bytecode/constant_pool.h"
#include "runtime/exec/debugging/events.h"
#include "runtime/exec/debugging/interests.h"
#include "runtime/object/class_group.h"
#include "runtime/object/events.h"
#include "runtime/service/jvmti/debugging/running_bodies.h"
#include "runtime/service/jvmti/debugging/values.h"
#include "runtime/service/jvmti/events.h"

namespace moka::jvmti {
namespace {

// They sort by name first, because that is all that an instruction says before it is linked.
struct Watch {
  std::string_view name;
  Field* field;
  bool isForWrites;
  bool operator<(const Watch& other) const {
    return std::tie(name, field, isForWrites) < std::tie(other.name, other.field, other.isForWrites);
  }
};

// Each with its agent. It changes only while the world is stopped, so any Running thread may read it.
std::map<Watch, Environment*> watches;

// Whether a field instruction may resolve to a watched field. It loads no class, and so may go by the name alone.
bool mayBeWatched(const ConstantPool& pool, Instruction instruction) {
  int index = instruction.poolIndex();
  if (pool.tag(index) != PoolTag::FieldRef) return false;
  bool writes = instruction.opcode() == Bytecode::putfield || instruction.opcode() == Bytecode::putstatic;
  auto* named = pool.resolved<Class>(pool.classIndex(index));
  std::string_view name = pool.memberName(index);
  for (auto entry = watches.lower_bound({name, nullptr, false}); entry != watches.end() && entry->first.name == name;
       ++entry) {
    const Field& field = *entry->first.field;
    if (entry->first.isForWrites == writes && field.descriptor == pool.memberDescriptor(index) &&
        (named == nullptr || named->isSubtypeOf(field.holder)))
      return true;
  }
  return false;
}

// The code may not have been verified yet.
void updateStops(Method& body) {
  for (int bci = 0; bci < body.codeLength;) {
    Instruction instruction(body.code(), bci);
    if (!instruction.isWellFormed()) return;
    if (instruction.info().has(BytecodeInfo::kField))
      debugging::setStop(body, bci, debugging::StopKind::FieldWatch, mayBeWatched(body.pool(), instruction));
    bci = instruction.nextBci();
  }
}

void updateStopsOfClass(Class& klass) {
  if (klass.current == nullptr) return;
  for (Method& body : klass.current->methods) updateStops(body);
}

void updateAllStops(Thread& self, const WorldStopped& world) {
  for (NoSafepointScope still; Class * klass : ClassGroup::allClasses(still)) updateStopsOfClass(*klass);
  for (Method* body : replacedBodiesInUse(world)) updateStops(*body);
  debugging::leaveCodeWithStops(self, world);
  if (watches.empty()) debugging::noteNoStopsLeft(world, debugging::StopKind::FieldWatch);
}

template <bool kForWrites>
Outcome<> set(Call call, Class& /*klass*/, Field& field) {
  StopTheWorld world(call.self);
  if (!watches.try_emplace({field.name, &field, kForWrites}, &call.env).second) return JVMTI_ERROR_DUPLICATE;
  updateAllStops(call.self, world);
  return {};
}

template <bool kForWrites>
Outcome<> clear(Call call, Class& /*klass*/, Field& field) {
  StopTheWorld world(call.self);
  if (watches.erase({field.name, &field, kForWrites}) == 0) return JVMTI_ERROR_NOT_FOUND;
  updateAllStops(call.self, world);
  return {};
}

// An access by JNI from a thread without Java frames has no location, and so makes no event.
void postUse(Thread& self, Field& field, Handle object, Value written) {
  bool writes = written.type() != BasicType::Void;
  if (!watches.contains({field.name, &field, writes})) return;
  JavaFrames top(self);
  if (top.atEnd()) return;
  if (!writes) {
    return post<jvmtiEventFieldAccess>(self, JVMTI_EVENT_FIELD_ACCESS, jni::envOf(self), currentThreadOf(self),
                                       top.method(), top.bci(), field.holder.get(), object, &field);
  }
  CallbackFrame valueReference(self);
  post<jvmtiEventFieldModification>(self, JVMTI_EVENT_FIELD_MODIFICATION, jni::envOf(self), currentThreadOf(self),
                                    top.method(), top.bci(), field.holder.get(), object, &field,
                                    descriptorChar(field.type), toJvalue(self, written));
}

void clearOfAgent(Environment& env) {
  Thread* self = Thread::current();
  if (self == nullptr) return;
  RunningScope running(*self);
  if (watches.empty()) return;
  StopTheWorld world(*self);
  std::erase_if(watches, [&](const auto& entry) { return entry.second == &env; });
  updateAllStops(*self, world);
}

void updateNewVersion(Class& klass) {
  if (!watches.empty()) updateStopsOfClass(klass);
}

const Subscription kFunctions(tableIsBeingFilled, [](FunctionTable& table) {
  using enum Capability;
  table.offerOnLoad(FieldAccessEvents, FieldModificationEvents);
  table.offers.toOneAgent |= bitOf(FieldAccessEvents) | bitOf(FieldModificationEvents);
  fill<set<false>, kLive, FieldAccessEvents>(table.SetFieldAccessWatch);
  fill<clear<false>, kLive, FieldAccessEvents>(table.ClearFieldAccessWatch);
  fill<set<true>, kLive, FieldModificationEvents>(table.SetFieldModificationWatch);
  fill<clear<true>, kLive, FieldModificationEvents>(table.ClearFieldModificationWatch);
  debugging::events::fieldUsed.listen(postUse);
  environmentDisposed.listen(clearOfAgent);
  classIsAdded.listen(updateNewVersion);
  events::classRedefined.listen([](const WorldStopped& /*world*/, Class& klass) { updateNewVersion(klass); });
  events::classesUnloading.listen([](const WorldStopped& world, const Unloading& /*unloading*/) {
    std::erase_if(watches, [](const auto& entry) { return !entry.first.field->holder->group->isReached; });
    if (watches.empty()) debugging::noteNoStopsLeft(world, debugging::StopKind::FieldWatch);
  });
});

}  // namespace
}  // namespace moka::jvmti
