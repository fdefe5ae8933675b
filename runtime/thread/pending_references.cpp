// The list of cleared references that wait for the JDK's reference handler, as declared in runtime/object/collector.h.
#include "runtime/object/collector.h"
#include "runtime/object/heap.h"
#include "runtime/object/roots.h"
#include "runtime/object/well_known.h"
#include "runtime/thread/safepoint.h"

namespace moka::pending_references {
namespace {

Mutex mutex{LockRank::Leaf};
std::atomic<uint32_t> announcements = 0;
Object** const kHead = globalRoots().add(nullptr);

}  // namespace

Object** head() { return kHead; }

bool any() { return std::atomic_ref(*head()).load() != nullptr; }

void push(Object* reference) {
  std::lock_guard lock(mutex);
  heap::store(reference, offsets.Reference_discovered, *head());
  RootSet::store(head(), reference);
}

Object* takeAll() {
  std::lock_guard lock(mutex);
  Object* first = *head();
  RootSet::store(head(), nullptr);
  return first;
}

void announce() {
  if (!any()) return;
  announcements++;
  announcements.notify_all();
}

void await(Thread& self) {
  while (!any()) {
    uint32_t seen = announcements;
    SafeScope safe(self);
    announcements.wait(seen);
  }
}

}  // namespace moka::pending_references
