#include "runtime/library/foreign/upcalls.h"

#include <pthread.h>

#include <memory>
#include <unordered_map>

#include "runtime/base/host.h"
#include "runtime/base/mutex.h"
#include "runtime/exec/thread_life.h"
#include "runtime/library/library.h"
#include "runtime/link/metaspace.h"
#include "runtime/object/roots.h"
#include "runtime/thread/safepoint.h"

namespace moka::foreign {
namespace {

// The code of a stub is never freed. A stub that Java has freed is used for the next upcall.
struct UpcallStub {
  CodeAddress entry = nullptr;
  Object** target = nullptr;
  std::shared_ptr<const Upcall> upcall;
};

Mutex mutex{LockRank::Linking};
std::unordered_map<int64_t, UpcallStub*> stubsInUse;
std::vector<UpcallStub*> spareStubs;

void detachEndingThread(void* /*value*/) {
  Thread* self = Thread::current();
  if (self == nullptr) return;
  becomeRunning(*self);
  threads::detach(*self);
}

// Attaches the calling thread as a daemon, until it ends. Attaching it for each upcall would be slow.
//
// The destructor of a pthread key detaches it. That of a thread_local would run too early: the destructors of other
// keys come after it, and may make upcalls.
void attachUntilEnd() {
  static pthread_key_t key;
  static const bool kHasKey = pthread_key_create(&key, detachEndingThread) == 0;
  Thread* self = kHasKey ? threads::attach(true) : nullptr;
  if (self == nullptr || pthread_setspecific(key, self) != 0 || !library::createThreadObject(*self, nullptr, Handle()))
    fatal("cannot attach a thread for an upcall");
  becomeSafe(*self);
}

void handleUpcall(void* context, CallRegisters& registers) {
  if (Thread::current() == nullptr) attachUntilEnd();
  Thread& self = *Thread::current();
  // The caller's frames could not be walked, and it may hold addresses within objects.
  if (self.state == ThreadState::Running) fatal("wrong thread state for upcall: a critical function has called Java");
  RunningScope running(self);
  HandleScope scope(self);
  auto& stub = *static_cast<UpcallStub*>(context);
  // The target may free its own stub, as a callback does that is to run only once.
  std::shared_ptr<const Upcall> upcall = stub.upcall;
  // The caller may be a JNI function with an exception pending, which is none of the target's business.
  Handle callersException = self.takeException();
  if ((*upcall)(self, self.handle(*stub.target), registers)) {
    self.pendingException = callersException.get();
    return;
  }
  // The JDK catches what the program throws. What gets here was thrown while it did so, and C cannot be told.
  host::print(stderr, "Unrecoverable uncaught exception encountered. The VM will now exit\n" +
                          library::describeThrowable(self.pendingException));
  library::exitProcess(1);
}

}  // namespace

Result<int64_t> newUpcallStub(Thread& self, Handle target, Upcall upcall) {
  MOKA_TRY(metaspace::checkRoomToRun(self));
  moveFencesToStops(self);
  std::lock_guard lock(mutex);
  if (spareStubs.empty()) {
    auto* made = spareStubs.emplace_back(new UpcallStub);
    made->entry = generateUpcall(handleUpcall, made);
  }
  UpcallStub* stub = spareStubs.back();
  spareStubs.pop_back();
  stub->target = globalRoots().addAnywhere(target.get());
  stub->upcall = std::make_shared<const Upcall>(std::move(upcall));
  auto address = reinterpret_cast<int64_t>(stub->entry);
  stubsInUse[address] = stub;
  return address;
}

bool freeUpcallStub(Thread& /*self*/, int64_t address) {
  std::lock_guard lock(mutex);
  auto found = stubsInUse.find(address);
  if (found == stubsInUse.end()) return false;
  globalRoots().release(found->second->target);
  spareStubs.push_back(found->second);
  stubsInUse.erase(found);
  return true;
}

}  // namespace moka::foreign
