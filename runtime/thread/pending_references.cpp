// The list of cleared references that wait for the JDK's reference handler, as declared in runtime/object/collector.h.
#include <thread>
#include <unordered_set>

#include "runtime/base/log.h"
#include "runtime/object/collector.h"
#include "runtime/object/heap.h"
#include "runtime/object/java_thread.h"
#include "runtime/object/roots.h"
#include "runtime/object/well_known.h"
#include "runtime/thread/list_lock_state.h"
#include "runtime/thread/reference_turn.h"
#include "runtime/thread/safepoint.h"

namespace moka::pending_references {
namespace {

Mutex mutex{LockRank::Leaf};
std::atomic<uint32_t> announcements = 0;
std::atomic<uint32_t> handled = 0;  // The announcements that the handler had seen when it last found nothing to do.
constinit thread_local bool isHandler = false;
Object** const kHead = globalRoots().add(nullptr);

bool takesTurns() { return !flags::BackgroundCompilation && flags::StressGC == 0; }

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
  reference_turn::isDue = takesTurns() && !isHandler;
}

void await(Thread& self) {
  isHandler = true;
  while (!any()) {
    uint32_t seen = handled = announcements.load();
    SafeScope safe(self);
    announcements.wait(seen);
  }
}

}  // namespace moka::pending_references

namespace moka::reference_turn {
namespace {

std::unordered_set<Thread*>& cleaners = *new std::unordered_set<Thread*>;  // Those at work. Under the list's mutex.
std::atomic<size_t> cleanersAtWork = 0;

bool isCleaner(Thread& self) {
  if (cleanersAtWork == 0) return false;
  std::lock_guard lock(pending_references::mutex);
  return cleaners.contains(&self);
}

// The other threads may need a lock that this one holds. So the wait has a limit, and one that reaches it is the last.
void waitUntil(Thread& self, auto isMyTurn) {
  using namespace std::chrono_literals;
  static std::atomic<bool> hasWaitedInVain = false;
  SafeScope safe(self);
  for (auto limit = std::chrono::steady_clock::now() + 2s; !isMyTurn() && !hasWaitedInVain;) {
    std::this_thread::sleep_for(50us);
    if (std::chrono::steady_clock::now() > limit && !hasWaitedInVain.exchange(true))
      log::info(log::Tag::Gc, "References took two seconds to handle, so this run may not compile like another");
  }
}

void addCleaner(Thread& thread) {
  std::lock_guard lock(pending_references::mutex);
  if (cleaners.insert(&thread).second) cleanersAtWork++;
}

bool isHandlerIdle() { return pending_references::handled == pending_references::announcements; }

}  // namespace

void give(Thread& self) {
  if (self.isQuiet || self.raiseDepth > 0 || self.jni.criticalRegions > 0 || holdsThreadList()) return;
  isDue = false;
  if (!isCleaner(self)) waitUntil(self, [] { return isHandlerIdle() && cleanersAtWork == 0; });
}

void offer(Thread& sleeper) {
  if (!pending_references::isHandler || !pending_references::takesTurns()) return;
  if (java_thread::isDaemon(sleeper.javaThread)) addCleaner(sleeper);
}

bool offerFirst(Thread& starting, std::string_view name) {
  bool hasTurn = pending_references::takesTurns() && (name == "Finalizer" || name == "Common-Cleaner");
  if (hasTurn) addCleaner(starting);
  return hasTurn;
}

void take(Thread& self) {
  if (isCleaner(self)) waitUntil(self, isHandlerIdle);
}

void end(Thread& self) {
  if (cleanersAtWork == 0) return;
  std::lock_guard lock(pending_references::mutex);
  cleanersAtWork -= cleaners.erase(&self);
}

}  // namespace moka::reference_turn
