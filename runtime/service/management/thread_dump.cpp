#include "runtime/service/management/thread_dump.h"

#include <fmt/chrono.h>

#include "runtime/base/flags.h"
#include "runtime/base/host.h"
#include "runtime/bytecode/constant_pool.h"
#include "runtime/library/bindings.h"
#include "runtime/library/library.h"
#include "runtime/library/support.h"
#include "runtime/link/modules.h"
#include "runtime/object/java_thread.h"
#include "runtime/service/management/management.h"
#include "runtime/service/management/thread_snapshot.h"
#include "runtime/thread/threads.h"

namespace moka::library {
namespace {

using management::ThreadSnapshot;

struct StatusWords {
  ThreadStatus status;
  std::string_view activity;
  std::string_view state;
  std::string_view waitingPhrase;
};

constexpr StatusWords kStatusWords[] = {
    {ThreadStatus::Sleeping, "waiting on condition", "TIMED_WAITING (sleeping)", ""},
    {ThreadStatus::Waiting, "in Object.wait()", "WAITING (on object monitor)", "waiting on"},
    {ThreadStatus::TimedWaiting, "in Object.wait()", "TIMED_WAITING (on object monitor)", "waiting on"},
    {ThreadStatus::Parked, "waiting on condition", "WAITING (parking)", "parking to wait for "},
    {ThreadStatus::TimedParked, "waiting on condition", "TIMED_WAITING (parking)", "parking to wait for "},
    {ThreadStatus::Blocked, "waiting for monitor entry", "BLOCKED (on object monitor)", "waiting to lock"},
    {ThreadStatus::Runnable, "runnable", "RUNNABLE", "waiting to lock"},
};

// A native thread that is just attaching has no name yet.
std::string nameOf(Handle thread) {
  Object* name = heap::load(thread.get(), offsets.Thread_name);
  return name != nullptr ? toUtf8(name) : "<no-name - thread is attaching>";
}

std::string describeLock(Handle lock) {
  std::string type = lock->klass()->externalName();
  if (lock->klass() == classes.Class) type += " for " + classOf(lock)->externalName();
  return fmt::format("<{:#018x}> (a {})", reinterpret_cast<uintptr_t>(lock.get()), type);
}

std::string describeFrame(const TraceFrame& frame) {
  Class* holder = frame.method->holder;
  const Module& module = *holder->package->module;
  std::string place;
  if (module.isNamed()) place = fmt::format("{}{}{}/", module.name, module.version.empty() ? "" : "@", module.version);
  Bytes source = frame.method->version->attribute("SourceFile");
  if (frame.method->isNative() || source.empty()) {
    place += frame.method->isNative() ? "Native Method" : "Unknown Source";
  } else {
    place += frame.method->pool().utf8(readU2(source.data()));
    if (int line = frame.method->lineAt(frame.bci); line >= 0) place += fmt::format(":{}", line);
  }
  return fmt::format("\tat {}.{}({})\n", holder->externalName(), frame.method->name, place);
}

// The processor time of a thread and, for an extended dump, what it has allocated.
std::string describeCosts(Thread& thread, bool isExtended) {
  std::string text = fmt::format("cpu={:.2f}ms", static_cast<double>(management::cpuNanos(thread, true)) / 1e6);
  return isExtended ? fmt::format("{} allocated={}B", text, thread.tlab.allocatedBytes()) : text;
}

const StatusWords* wordsFor(ThreadStatus status) {
  const StatusWords* words = kStatusWords;
  while (words->status != status && words->status != ThreadStatus::Runnable) words++;
  return words;
}

// A thread's frames, with the locks that it holds and wants.
std::string describeStack(const ThreadSnapshot& snapshot, ThreadDumpOptions options) {
  const StatusWords* words = wordsFor(snapshot.status);
  std::string text;
  auto held = snapshot.monitors.begin();
  auto addLocks = [&](int32_t depth) {
    for (; held != snapshot.monitors.end() && held->depth == depth; ++held) {
      text += fmt::format("\t- locked {}\n", describeLock(held->object));
    }
  };
  for (int32_t depth = 0; depth < std::ssize(snapshot.trace); depth++) {
    text += describeFrame(snapshot.trace[depth]);
    if (depth == 0 && snapshot.awaited && snapshot.mounted == nullptr)
      text += fmt::format("\t- {} {}\n", words->waitingPhrase, describeLock(snapshot.awaited));
    addLocks(depth);
  }
  addLocks(-1);
  if (options.withSynchronizers) {
    text += fmt::format("\n   Locked ownable synchronizers:\n{}", snapshot.synchronizers.empty() ? "\t- None\n" : "");
    for (Handle synchronizer : snapshot.synchronizers) text += fmt::format("\t- {}\n", describeLock(synchronizer));
  }
  return text;
}

std::string describeThread(const ThreadSnapshot& snapshot, ThreadDumpOptions options) {
  const StatusWords* words = wordsFor(snapshot.status);
  Handle thread = snapshot.thread;
  std::string text =
      fmt::format("\"{}\" #{}{} prio={} os_prio=0 {} tid={:#018x} nid={:#x} {}\n", nameOf(thread),
                  thread->at<int64_t>(offsets.Thread_tid), java_thread::isDaemon(thread.get()) ? " daemon" : "",
                  java_thread::priority(thread.get()), describeCosts(*threads::of(thread.get()), options.isExtended),
                  thread->at<uint64_t>(offsets.Thread_eetop), snapshot.osId, words->activity);
  if (snapshot.mounted == nullptr)
    return fmt::format("{}   java.lang.Thread.State: {}\n{}\n", text, words->state, describeStack(snapshot, options));
  const ThreadSnapshot& mounted = *snapshot.mounted;
  auto id = mounted.thread->at<int64_t>(offsets.Thread_tid);
  text += fmt::format("   Carrying virtual thread #{}\n{}", id, describeStack(snapshot, options));
  return fmt::format("{}   Mounted virtual thread #{} \"{}\"\n   java.lang.Thread.State: {}\n{}\n", text, id,
                     nameOf(mounted.thread), wordsFor(mounted.status)->state, describeStack(mounted, options));
}

std::string describeDeadlocks(Thread& self, const WorldStopped& world, RootScope& roots) {
  std::string text;
  std::vector<std::vector<Thread*>> cycles = management::findDeadlocks(world, true);
  for (const std::vector<Thread*>& cycle : cycles) {
    text += "Found one Java-level deadlock:\n=============================\n";
    for (const ThreadSnapshot& snapshot :
         management::snapshotStoppedThreads(self, world, cycle, {.maxDepth = 0}, roots)) {
      text += fmt::format("\"{}\":\n  waiting {} {},\n  which is held by \"{}\"\n\n", nameOf(snapshot.thread),
                          snapshot.status == ThreadStatus::Blocked ? "to lock" : "for ownable synchronizer",
                          describeLock(snapshot.awaited), nameOf(snapshot.awaitedOwner));
    }
  }
  if (!cycles.empty()) text += fmt::format("Found {} deadlock{}.\n\n", cycles.size(), cycles.size() > 1 ? "s" : "");
  return text;
}

}  // namespace

std::string threadDump(Thread& self, ThreadDumpOptions options) {
  options.withSynchronizers |= flags::PrintConcurrentLocks;
  const auto& properties = settings().properties;
  std::string text =
      fmt::format("{:%F %T}\nFull thread dump {} ({} {}):\n\n", fmt::localtime(std::time(nullptr)),
                  properties.at("java.vm.name"), properties.at("java.vm.version"), properties.at("java.vm.info"));
  RootScope roots;
  StopTheWorld world(self);
  management::SnapshotRequest request{.monitors = true, .synchronizers = options.withSynchronizers};
  std::vector<Thread*> threads = ThreadList::instance().liveJavaThreads();
  for (const ThreadSnapshot& snapshot : management::snapshotStoppedThreads(self, world, threads, request, roots)) {
    if (snapshot.thread) text += describeThread(snapshot, options);
  }
  return text + describeDeadlocks(self, world, roots);
}

void printThreadDump(Thread& self) {
  std::string text = threadDump(self, {});
  SafeScope safe(self);
  host::print(stdout, text);
}

}  // namespace moka::library
