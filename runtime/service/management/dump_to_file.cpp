// The VM's part of Thread.dump_to_file, which lists virtual threads too. The JDK finds the threads and writes the file.
#include "runtime/library/support.h"
#include "runtime/service/commands/command.h"
#include "runtime/service/management/thread_snapshot.h"

namespace moka::library::management {
namespace {

// The ordinals of ThreadSnapshot.BlockerLockType.
enum class Blocker : int32_t { Parking, WaitingToLock, WaitingOn };

Blocker blockerOf(ThreadStatus status) {
  if (status == ThreadStatus::Parked || status == ThreadStatus::TimedParked) return Blocker::Parking;
  bool waits = status == ThreadStatus::Waiting || status == ThreadStatus::TimedWaiting;
  return waits ? Blocker::WaitingOn : Blocker::WaitingToLock;
}

Result<Handle> newLocks(Thread& self, const std::vector<HeldMonitor>& monitors) {
  Class* lockClass = MOKA_TRY(bootClass(self, "jdk/internal/vm/ThreadSnapshot$ThreadLock"));
  Handle locks = MOKA_TRY(newArrayOf(self, lockClass, static_cast<int32_t>(monitors.size())));
  for (int32_t i = 0; i < locks->length(); i++) {
    HandleScope scope(self);
    Handle lock = MOKA_TRY(newInstance(self, lockClass));
    setField(lock, "depth", monitors[i].depth);
    setField(lock, "typeOrdinal", monitors[i].object ? 0 : 1);  // An OwnedLockType: locked, or eliminated.
    setField(lock, "obj", monitors[i].object);
    setElement(locks, i, lock);
  }
  return locks;
}

// ThreadSnapshot.create, which returns null for a thread that is not alive.
Result<Handle> createSnapshot(Thread& self, Handle thread) {
  RootScope roots;
  ThreadSnapshot snapshot = takeSnapshotWithMonitors(self, thread, roots);
  if (!snapshot.thread) return Handle();
  Handle trace = MOKA_TRY(newStackTrace(self, snapshot.trace));
  Class* elementClass = trace->klass()->element;
  // This shortens the names of the JDK's own loaders and modules.
  MOKA_TRY(
      callStatic(self, elementClass, "of", "([Ljava/lang/StackTraceElement;)[Ljava/lang/StackTraceElement;", {trace}));
  snapshot.monitors.insert(snapshot.monitors.end(), snapshot.unheldMonitors.begin(), snapshot.unheldMonitors.end());
  Handle locks = MOKA_TRY(newLocks(self, snapshot.monitors));
  Handle result = MOKA_TRY(newBootInstance(self, "jdk/internal/vm/ThreadSnapshot"));
  setField(result, "name", self.handle(heap::load(thread.get(), offsets.Thread_name)));
  setField(result, "threadStatus", static_cast<int32_t>(snapshot.status));
  setField(result, "carrierThread", snapshot.carrier);
  setField(result, "stackTrace", trace);
  setField(result, "locks", locks);
  if (snapshot.mounted == nullptr) {
    setField(result, "blockerTypeOrdinal", static_cast<int32_t>(blockerOf(snapshot.status)));
    setField(result, "blockerObject", snapshot.awaited);
  }
  return result;
}

Result<std::string> callDumper(Thread& self, std::string_view method, const std::string& file, bool overwrites) {
  Class* dumper = MOKA_TRY(bootClass(self, "jdk/internal/vm/ThreadDumper"));
  Handle path = MOKA_TRY(newString(self, file));
  Handle reply = MOKA_TRY(callStatic(self, dumper, method, "(Ljava/lang/String;Z)[B", {path, overwrites})).asHandle();
  return std::string(reply->elements<char>(), reply->length());
}

Checked<> dumpToFile(commands::Invocation& call) {
  std::string format = call.text("-format");
  if (format != "plain" && format != "json") return problem("The format must be plain or json, not '{}'", format);
  std::string_view method = format == "json" ? "dumpThreadsToJson" : "dumpThreads";
  call.output =
      MOKA_TRY(commands::orProblem(callDumper(call.self, method, call.text("filepath"), call.isOn("-overwrite"))));
  return {};
}

const Subscription kCommands(commands::tableIsBeingFilled, [](commands::Table& table) {
  using namespace commands;
  if (!jdk.hasVirtualThreads) return;
  table.add({.name = "Thread.dump_to_file",
             .description = "Write the stacks of all threads to a file, virtual ones too.",
             .run = dumpToFile,
             .parameters = {argument("filepath", Type::String, "The file to write"),
                            option("-overwrite", Type::Boolean, "Replace the file if it exists", "false"),
                            option("-format", Type::String, "plain or json", "plain")},
             .impact = "Medium: it depends on the number of threads.",
             .permission = Permission::Control,
             .runsJava = true});
});

}  // namespace

MOKA_EXPORT(JVM_CreateThreadSnapshot, createSnapshot);

}  // namespace moka::library::management
