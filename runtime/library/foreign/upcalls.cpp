#include "runtime/library/foreign/upcalls.h"

#include <optional>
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
  Upcall upcall;
};

Mutex mutex{LockRank::Linking};
std::unordered_map<int64_t, UpcallStub*> stubsInUse;
std::vector<UpcallStub*> spareStubs;

// Attaches the calling thread as a daemon, until it ends. Attaching it for each upcall would be slow.
struct Attachment {
  Attachment() {
    Thread* self = threads::attach(true);
    if (self == nullptr || !library::createThreadObject(*self, nullptr, Handle()))
      fatal("cannot attach a thread for an upcall");
    becomeSafe(*self);
  }

  ~Attachment() {
    Thread* self = Thread::current();
    if (self == nullptr) return;
    becomeRunning(*self);
    threads::detach(*self);
  }

  Attachment(const Attachment&) = delete;
  Attachment& operator=(const Attachment&) = delete;
};

void handleUpcall(void* context, CallRegisters& registers) {
  if (Thread::current() == nullptr) {
    thread_local std::optional<Attachment> attachment;
    attachment.emplace();
  }
  Thread& self = *Thread::current();
  RunningScope running(self);
  HandleScope scope(self);
  auto& stub = *static_cast<UpcallStub*>(context);
  if (stub.upcall(self, self.handle(*stub.target), registers)) return;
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
  stub->upcall = std::move(upcall);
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
