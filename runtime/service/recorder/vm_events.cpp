// Records what the VM announces: collections, compilations, threads and their blocking.
#include <unistd.h>

#include "runtime/bytecode/bytecodes.h"
#include "runtime/code/code_events.h"
#include "runtime/library/library.h"
#include "runtime/object/events.h"
#include "runtime/object/heap.h"
#include "runtime/object/heap_history.h"
#include "runtime/object/well_known.h"
#include "runtime/service/recorder/sources.h"
#include "runtime/thread/blocking_events.h"
#include "runtime/thread/identity_hash.h"

namespace moka::recorder {
namespace {

constexpr int64_t kNoValue = INT64_MIN;  // Readers show it as "N/A".

void recordHeap(int64_t nanos, uint64_t gcId, std::string_view when, const PoolUsages& pools) {
  size_t used = 0;
  size_t committed = 0;
  for (const HeapUsage& pool : pools) {
    used += pool.used;
    committed += pool.committed;
  }
  record(Type::GcHeapSummary, nanos, gcId, when, HeapSpace{committed, std::max(committed, collector->usage().max)},
         used);
}

void onCollection(const WorldStopped& /*world*/, const CollectionReport& report) {
  uint64_t id = -1;
  for (int kind = 0; kind < kCollectionKindCount; kind++)
    id += collector->count(static_cast<CollectionKind>(kind)).collections;
  std::string_view name = collector->description().managers[static_cast<int>(report.kind)].nameInRecordings;
  int64_t nanos = report.endNanos - report.startNanos;
  recordHeap(report.startNanos, id, "Before GC", report.before);
  record(Type::GarbageCollection, report.startNanos, nanos, id, name, report.cause, nanos, nanos);
  record(Type::GcPhasePause, report.startNanos, nanos, Thread::current(), id, "GC Pause");
  recordHeap(report.endNanos, id, "After GC", report.after);
}

std::string_view compilerAt(int level) { return level == 4 ? "llvm" : "baseline"; }

void onCompilation(Thread& self, const CompilationReport& report) {
  const CompiledMethod* code = report.code;
  int64_t inlinedBytes = 0;
  for (const Method* body : code != nullptr ? std::span(code->references.bodies) : std::span<const Low<Method>>()) {
    if (body != &report.method) inlinedBytes += body->codeLength;
  }
  record(Type::Compilation, report.startNanos, log::uptimeNanos() - report.startNanos, &self, report.id,
         compilerAt(report.level), &report.method, report.level, code != nullptr, report.isOsr,
         code != nullptr ? code->image.size : 0, inlinedBytes);
}

void onFailedSpeculation(Thread& self, const CompiledMethod& code, const TrapSite& trap, std::string_view reason) {
  bool isAtBytecode = trap.method != nullptr && trap.bci < trap.method->codeLength;
  Method* method = isAtBytecode ? trap.method : code.method;
  int bci = isAtBytecode ? trap.bci : 0;
  record(Type::Deoptimization, log::uptimeNanos(), &self, StackSample::of(self), code.id, compilerAt(code.level),
         method, method->lineAt(bci), bci, Instruction(method->code(), bci).info().name, reason, "reinterpret");
}

// Records a blocking that ends now, if it was long enough. `rest` is called for the values after the stack.
template <typename Rest>
void recordBlocking(Type type, Thread& self, int64_t startNanos, Rest rest) {
  const Detail* detail = currentDetail;
  int64_t nanos = log::uptimeNanos() - startNanos;
  if (detail == nullptr || startNanos == 0 || nanos < detail->leastBlockingNanos) return;
  std::apply([&](auto... values) { record(type, startNanos, nanos, &self, StackSample::of(self), values...); }, rest());
}

// Readers group events by their lock's "address". Objects move, so the identity hash stands in for it.
uint64_t addressOf(Thread& self, Object* lock) { return lock != nullptr ? identityHash(self, lock) : 0; }

void onMonitorEntered(Thread& self, const ContendedEnter& enter) {
  recordBlocking(Type::JavaMonitorEnter, self, enter.startNanos, [&] {
    return std::tuple(enter.object->klass(), enter.previousOwner, addressOf(self, enter.object.get()));
  });
}

void onWait(Thread& self, const FinishedWait& wait) {
  recordBlocking(Type::JavaMonitorWait, self, wait.startNanos, [&] {
    return std::tuple(wait.object->klass(), nullptr, wait.timeoutMillis, wait.hasTimedOut,
                      addressOf(self, wait.object.get()));
  });
}

void onPark(Thread& self, const FinishedPark& park) {
  recordBlocking(Type::ThreadPark, self, park.startNanos, [&] {
    Object* blocker = heap::load(self.javaThread, classes.Thread->findField("parkBlocker")->offset);
    return std::tuple(blocker != nullptr ? blocker->klass() : nullptr,
                      !park.isAbsolute && park.time != 0 ? park.time : kNoValue, park.isAbsolute ? park.time : kNoValue,
                      addressOf(self, blocker));
  });
}

void onSleep(Thread& self, const FinishedSleep& sleep) {
  recordBlocking(Type::ThreadSleep, self, sleep.startNanos, [&] { return std::tuple(sleep.millis); });
}

void onThreadStart(Thread& self) { record(Type::ThreadStart, log::uptimeNanos(), &self, nullptr, &self, nullptr); }

void onThreadEnd(Thread& self) {
  collectExecutionSamples();
  record(Type::ThreadEnd, log::uptimeNanos(), &self, &self);
}

// Listeners cannot be removed, so between recordings they return at once.
template <typename... Arguments>
void listenWhileRecording(Event<Arguments...>& event, std::type_identity_t<void (*)(Arguments...)> listener) {
  event.listen([listener](Arguments... arguments) {
    if (isRecording()) listener(arguments...);
  });
}

std::string_view property(const std::string& name) {
  const auto& properties = library::settings().properties;
  auto found = properties.find(name);
  return found != properties.end() ? found->second : std::string_view();
}

}  // namespace

void listenToVm() {
  listenWhileRecording(events::collectionEnded, onCollection);
  listenWhileRecording(events::compilationEnded, onCompilation);
  listenWhileRecording(events::speculationFailed, onFailedSpeculation);
  listenWhileRecording(events::monitorEntered, onMonitorEntered);
  listenWhileRecording(events::waitEnded, onWait);
  listenWhileRecording(events::parkEnded, onPark);
  listenWhileRecording(events::sleepEnded, onSleep);
  listenWhileRecording(events::threadStarted, onThreadStart);
  listenWhileRecording(events::threadEnding, onThreadEnd);
  // These two listen between recordings too, since a sample may arrive just after one has stopped.
  events::collectionBegins.listen([](const WorldStopped& /*world*/) { collectExecutionSamples(); });
  events::classesUnloading.listen([](const WorldStopped& /*world*/, const Unloading& /*unloading*/) {
    std::lock_guard lock(chunkMutex);
    if (currentChunk != nullptr) currentChunk->forgetMetadata();
  });
}

void recordVmInformation() {
  const library::Settings& settings = library::settings();
  std::string arguments;
  for (const std::string& argument : settings.vmArguments) arguments += (arguments.empty() ? "" : " ") + argument;
  std::string version = fmt::format("{} ({})", property("java.vm.name"), property("java.vm.version"));
  record(Type::JvmInformation, log::uptimeNanos(), property("java.vm.name"), version, arguments, nullptr,
         property("sun.java.command"), settings.startMillis, getpid());
}

}  // namespace moka::recorder
