// Sends the notifications for collections, and for pools that pass a threshold. The collector queues its reports, and a
// daemon thread runs the listeners. That thread starts when a program first asks for either kind.
#include <condition_variable>
#include <deque>

#include "runtime/base/mutex.h"
#include "runtime/heap/values.h"
#include "runtime/library/bindings.h"
#include "runtime/library/library.h"
#include "runtime/link/boxing.h"
#include "runtime/link/loader.h"
#include "runtime/object/events.h"
#include "runtime/service/management/memory_beans.h"

namespace moka::library::management {
namespace {

constexpr size_t kMaxQueuedReports = 1024;  // A longer queue means a stuck listener, so further reports are dropped.

enum class Threshold : jint { UsageHigh = 901, UsageLow, CollectionHigh, CollectionLow };

struct Sensor {
  std::atomic<Object**> object;   // A sun.management.Sensor.
  std::atomic<size_t> threshold;  // In bytes. Zero means switched off.
  bool isOn;
};
Sensor usageSensors[kMostPools];
Sensor collectionSensors[kMostPools];
std::atomic<Object**> collectorBeans[kCollectionKindCount];  // Once they have had a listener.
std::atomic<bool> hasListeners[kCollectionKindCount];

struct Inbox {
  Mutex mutex{LockRank::Leaf};
  std::condition_variable_any isFilled;
  std::deque<CollectionReport> reports;  // A report numbered 0 is no collection, and only asks to check the thresholds.
};
Inbox inbox;

void post(const CollectionReport& report) {
  std::lock_guard lock(inbox.mutex);
  if (inbox.reports.size() < kMaxQueuedReports) inbox.reports.push_back(report);
  inbox.isFilled.notify_one();
}

CollectionReport awaitReport(Thread& self) {
  SafeScope safe(self);
  std::unique_lock lock(inbox.mutex);
  inbox.isFilled.wait(lock, [] { return !inbox.reports.empty(); });
  CollectionReport report = inbox.reports.front();
  inbox.reports.pop_front();
  return report;
}

// Triggers or clears a sensor according to a pool's usage. A usage sensor fires only when its threshold is crossed. A
// collection sensor, which `repeats`, fires after each collection that ends above it.
Result<void> update(Thread& self, Sensor& sensor, HeapUsage usage, bool repeats) {
  Handle object(sensor.object.load());
  size_t threshold = sensor.threshold;
  bool isAbove = threshold != 0 && usage.used >= threshold;
  if (!object) return {};
  bool wasOn = std::exchange(sensor.isOn, isAbove);
  if (isAbove && (repeats || !wasOn)) {
    Handle figures = MOKA_TRY(newUsage(self, usage));
    MOKA_TRY(callVirtual(self, "trigger", "(ILjava/lang/management/MemoryUsage;)V", {object, 1, figures}));
  } else if (wasOn && !isAbove) {
    MOKA_TRY(callVirtual(self, "clear", "()V", {object}));
  }
  return {};
}

Result<void> updateSensors(Thread& self, const CollectionReport& report) {
  for (int pool = 0; pool < poolCount(); pool++) {
    if (report.number == 0 || pool >= heapPoolCount()) {
      MOKA_TRY(update(self, usageSensors[pool], usageOf(pool), false));
      continue;
    }
    MOKA_TRY(update(self, usageSensors[pool], report.before[pool], false));
    MOKA_TRY(update(self, usageSensors[pool], report.after[pool], false));
    if (report.hasCollected(pool)) MOKA_TRY(update(self, collectionSensors[pool], report.after[pool], true));
  }
  return {};
}

Result<Handle> newUsages(Thread& self, const PoolUsages& usages) {
  Handle array = MOKA_TRY(newArrayOf(self, MOKA_TRY(bootClass(self, "java/lang/management/MemoryUsage")), poolCount()));
  MOKA_TRY(fillUsages(self, array, usages));
  return array;
}

Result<void> announceCollection(Thread& self, const CollectionReport& report) {
  constexpr std::string_view kActions[] = {"end of minor GC", "end of major GC", "end of concurrent GC pause"};
  int kind = static_cast<int>(report.kind);
  if (report.number == 0 || !hasListeners[kind]) return {};
  Handle bean(collectorBeans[kind].load());
  Value builder = MOKA_TRY(callMethod(
      self, requiredMethod(bean->klass(), "getGcInfoBuilder", "()Lcom/sun/management/internal/GcInfoBuilder;"),
      {bean}));
  Handle before = MOKA_TRY(newUsages(self, report.before));
  Handle after = MOKA_TRY(newUsages(self, report.after));
  Handle extras =
      MOKA_TRY(newArrayFrom(self, classes.Object, {MOKA_TRY(box(self, BasicType::Int, collector->threadCount()))}));
  int64_t endMillis = report.endNanos / kNanosPerMilli;
  Handle info = MOKA_TRY(construct(self, MOKA_TRY(bootClass(self, "com/sun/management/GcInfo")),
                                   "(Lcom/sun/management/internal/GcInfoBuilder;JJJ[Ljava/lang/management/MemoryUsage;"
                                   "[Ljava/lang/management/MemoryUsage;[Ljava/lang/Object;)V",
                                   {builder, static_cast<int64_t>(report.number), report.startNanos / kNanosPerMilli,
                                    endMillis, before, after, extras}));
  Handle action = MOKA_TRY(newString(self, kActions[kind]));
  Handle cause = MOKA_TRY(newString(self, report.cause));
  MOKA_TRY(callVirtual(self, "createGCNotification",
                       "(JLjava/lang/String;Ljava/lang/String;Ljava/lang/String;Lcom/sun/management/GcInfo;)V",
                       {bean, settings().startMillis + endMillis, getField(self, bean, "name"), action, cause, info}));
  return {};
}

// The body of the notification thread. An exception from a listener is dropped, and ends only that notification.
void serveNotifications(Thread& self) {
  for (;;) {
    CollectionReport report = awaitReport(self);
    HandleScope scope(self);
    if (!updateSensors(self, report)) self.takeException();
    if (!announceCollection(self, report)) self.takeException();
  }
}

Result<void> startServing(Thread& self) {
  static const Subscription kOnCollection(
      events::collectionEnded, [](const WorldStopped& /*world*/, const CollectionReport& report) { post(report); });
  static std::atomic<bool> isServing = false;
  if (isServing.exchange(true)) return {};
  Result<void> started = startDaemon(self, "Notification Thread", serveNotifications);
  if (!started) isServing = false;
  return started;
}

Sensor& sensorOf(Thread& self, Handle pool, Threshold kind) {
  return (kind <= Threshold::UsageLow ? usageSensors : collectionSensors)[poolOf(self, pool)];
}

Result<void> setSensor(Thread& self, Handle pool, Threshold kind, Handle sensor) {
  sensorOf(self, pool, kind).object = globalRoots().add(sensor.get());
  return startServing(self);
}

// Sets a pool's threshold, and returns the previous one. The JDK always gives the high and low thresholds the same
// value, so only one is kept.
jlong setThreshold(Thread& self, Handle pool, Threshold kind, jlong bytes) {
  size_t previous = sensorOf(self, pool, kind).threshold.exchange(bytes);
  post({});
  return static_cast<jlong>(previous);
}

Result<void> setCollectionsAnnounced(Thread& self, Handle bean, bool isOn) {
  int kind = static_cast<int>(kindOfCollector(self, bean));
  if (collectorBeans[kind] == nullptr) collectorBeans[kind] = globalRoots().add(bean.get());
  hasListeners[kind] = isOn;
  return startServing(self);
}

}  // namespace

void addNotificationFunctions(FunctionTable& table) {
  table.set<setSensor>(Function::SetPoolSensor);
  table.set<setThreshold>(Function::SetPoolThreshold);
  table.set<setCollectionsAnnounced>(Function::SetGCNotificationEnabled);
}

}  // namespace moka::library::management
