#include "runtime/link/initialization.h"

#include <condition_variable>
#include <map>

#include "runtime/base/counters.h"
#include "runtime/base/log.h"
#include "runtime/base/mutex.h"
#include "runtime/bytecode/constant_pool.h"
#include "runtime/code/assumptions.h"
#include "runtime/code/class_tree.h"
#include "runtime/code/dispatch_tables.h"
#include "runtime/heap/strings.h"
#include "runtime/heap/values.h"
#include "runtime/link/constants.h"
#include "runtime/link/errors.h"
#include "runtime/link/failures.h"
#include "runtime/link/final_fields.h"
#include "runtime/link/java_calls.h"
#include "runtime/link/loader.h"
#include "runtime/link/loader_constraints.h"
#include "runtime/link/metaspace.h"
#include "runtime/link/stack_room.h"
#include "runtime/link/verification.h"
#include "runtime/object/events.h"
#include "runtime/object/heap.h"
#include "runtime/object/well_known.h"
#include "runtime/thread/safepoint.h"

namespace moka {
namespace {

// Guards each change to the `state` and `initializer` of a linked class.
Mutex stateMutex{LockRank::Leaf};
// The threads that wait for each class to be initialised. Each has its own condition variable, so that it is not woken
// by the many other classes that finish meanwhile.
std::multimap<Class*, std::condition_variable_any*> waiters;

// Waits while another thread is initialising the class, and returns the state that it then finds. If that is Linked,
// the calling thread has become the initialiser, and must call endInitialization().
ClassState claimInitialization(Thread& self, Class* klass) {
  SafeScope safe(self);
  std::unique_lock lock(stateMutex);
  while (klass->state == ClassState::Initializing && klass->initializer != &self) {
    std::condition_variable_any finished;
    auto waiter = waiters.emplace(klass, &finished);
    finished.wait(lock);
    waiters.erase(waiter);
  }
  ClassState state = klass->state;
  if (state == ClassState::Linked) {
    std::atomic_ref(klass->initializer).store(&self, std::memory_order_relaxed);
    klass->state = ClassState::Initializing;
  }
  return state;
}

void endInitialization(Class* klass, ClassState state) {
  std::lock_guard lock(stateMutex);
  std::atomic_ref(klass->initializer).store(nullptr, std::memory_order_relaxed);
  klass->state = state;
  for (auto [waiter, end] = waiters.equal_range(klass); waiter != end; ++waiter) waiter->second->notify_one();
}

// Fills the class's dispatch tables, and adds it to the tree of classes. Several threads may link one class at once,
// and only the first to get here does this work.
void enterHierarchy(Class* klass) {
  std::lock_guard lock(hierarchyMutex);
  if (klass->isInHierarchy) return;
  fillDispatchTables(klass);
  addToClassTree(klass);
}

Result<void> setConstantFields(Thread& self, Class* klass) {
  if (klass->current == nullptr) return {};
  ClassVersion& version = *klass->current;
  GroupPin pin(*version.group);
  for (const Field& field : klass->fields) {
    Bytes index = field.isStatic() ? version.attributesOf(field).find(*version.pool, "ConstantValue") : Bytes();
    if (index.empty()) continue;
    Value value = MOKA_TRY(resolveConstant(self, version, readU2(index.data())));
    storeValue(klass->mirror().get(), field.offset, field.type, value);
  }
  return {};
}

Result<void> initializeSupertypes(Thread& self, Class* klass) {
  if (klass->isInterface()) return {};
  if (klass->super != nullptr) MOKA_TRY(ensureInitialized(self, klass->super));
  for (Class* type : klass->hashedSupertypes) {
    if (type->hasDefaultMethods) MOKA_TRY(ensureInitialized(self, type));
  }
  return {};
}

Result<void> runInitializer(Thread& self, Class* klass) {
  counters::initializedClasses.add(1);
  counters::Timer<counters::initializationNanos> timer;
  Method* initializer = klass->findMethod("<clinit>", "()V");
  if (log::enabled(log::Tag::ClassInit)) {
    log::info(log::Tag::ClassInit, "Initializing '{}'{}", klass->name, initializer != nullptr ? "" : "(no method)");
  }
  if (initializer != nullptr) MOKA_TRY(callMethod(self, initializer, Arguments{}));
  return {};
}

// Records why a class's initialisation failed, as the cause for the NoClassDefFoundErrors of later attempts. If there
// is no memory or stack to make the record, those errors have no cause.
void rememberFailure(Thread& self, Class* klass, Handle exception) {
  std::string message = "Exception " + exception->klass()->externalName();
  if (Object* detail = heap::load(exception.get(), offsets.Throwable_detailMessage)) message += ": " + toUtf8(detail);
  Object* threadName = self.javaThread != nullptr ? heap::load(self.javaThread, offsets.Thread_name) : nullptr;
  if (threadName != nullptr) message += " [in thread \"" + toUtf8(threadName) + "\"]";
  raiseMessage(self, Error::ExceptionInInitializer, message);
  if (pendingExceptionIs(self, Error::ExceptionInInitializer)) {
    Object* record = self.pendingException;
    heap::store(record, offsets.Throwable_backtrace, heap::load(exception.get(), offsets.Throwable_backtrace));
    record->at<int32_t>(offsets.Throwable_depth) = exception->at<int32_t>(offsets.Throwable_depth);
    klass->initializationError = klass->group->roots.add(errorToRemember(self, self.handle(record), klass).get());
  }
  self.pendingException = nullptr;
}

}  // namespace

Result<void> ensureLinked(Thread& self, Class* klass) {
  if (klass->isLinked()) return {};
  if (self.isQuiet) return Thrown{};
  MOKA_TRY(checkStackRoom(self));
  if (klass->super != nullptr) MOKA_TRY(ensureLinked(self, klass->super));
  for (Class* interface : klass->interfaces) MOKA_TRY(ensureLinked(self, interface));
  MOKA_TRY(verify(self, *klass->original));
  findRewrittenFinalFields(*klass->original);
  metaspace::Claim room;
  MOKA_TRY(room.takeForTables(self, boundOnDispatchTables(klass)));
  enterHierarchy(klass);
  invalidateCodeContradictedBy(self, klass);
  MOKA_TRY(constrainOverrides(self, klass));
  ClassState loaded = ClassState::Loaded;
  bool isFirst = klass->state.compare_exchange_strong(loaded, ClassState::Linked);
  if (isFirst) events::classLinked.announce(self, *klass);
  return {};
}

Result<void> initializeSlowly(Thread& self, Class* klass) {
  // No lock is needed here, because only this thread ever stores its own address in the field, or removes it.
  if (std::atomic_ref(klass->initializer).load(std::memory_order_relaxed) == &self) return {};
  if (self.isQuiet) return Thrown{};
  MOKA_TRY(checkStackRoom(self));
  MOKA_TRY(ensureLinked(self, klass));
  HandleScope scope(self);
  ClassState state = claimInitialization(self, klass);
  if (state == ClassState::Failed) {
    return raiseMessage(self, Error::NoClassDefFound, "Could not initialize class " + klass->externalName(),
                        Handle(klass->initializationError));
  }
  if (state != ClassState::Linked) return {};

  bool prepared = setConstantFields(self, klass) && initializeSupertypes(self, klass);
  if (prepared && runInitializer(self, klass)) {
    endInitialization(klass, ClassState::Initialized);
    return {};
  }
  Handle exception = self.takeException();
  rememberFailure(self, klass, exception);
  endInitialization(klass, ClassState::Failed);
  if (!prepared || exception->klass()->isSubtypeOf(classes.Error)) return raise(self, exception);
  return raiseWrapping(self, Error::ExceptionInInitializer, exception);
}

}  // namespace moka
