// Starts and stops the JDK's class library. The JDK expects the VM to initialise certain classes, and to call
// System.initPhase1 to initPhase3, in the order that this file follows.
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdio>

#include "runtime/base/flags.h"
#include "runtime/base/log.h"
#include "runtime/base/transient_files.h"
#include "runtime/exec/thread_life.h"
#include "runtime/library/bindings.h"
#include "runtime/library/jni/jni_support.h"
#include "runtime/library/library.h"
#include "runtime/library/support.h"
#include "runtime/link/boot_image.h"
#include "runtime/object/events.h"
#include "runtime/object/roots.h"
#include "runtime/thread/threads.h"

namespace moka::library {
namespace {

Handle systemThreadGroup;
Handle mainThreadGroup;

Result<void> initializeAll(Thread& self, std::initializer_list<std::string_view> classNames) {
  for (std::string_view name : classNames) MOKA_TRY(bootClass(self, name));
  return {};
}

// Makes the thread group "system", and its child "main".
Result<void> createThreadGroups(Thread& self) {
  Handle system = MOKA_TRY(construct(self, classes.ThreadGroup, "()V"));
  Handle name = MOKA_TRY(newString(self, "main"));
  Handle main =
      MOKA_TRY(construct(self, classes.ThreadGroup, "(Ljava/lang/ThreadGroup;Ljava/lang/String;)V", {system, name}));
  mainThreadGroup = Handle(globalRoots().add(main.get()));
  systemThreadGroup = Handle(globalRoots().add(system.get()));
  return {};
}

// Makes the java.lang.Thread of the calling thread. Thread's constructor copies the priority of the current thread,
// which is this very object. So the object gets a priority, and is made current, before its constructor runs.
Result<void> constructThreadObject(Thread& self, const char* name, Handle group) {
  Handle thread = MOKA_TRY(newInstance(self, classes.Thread));
  java_thread::setPriority(thread.get(), java_thread::kNormalPriority);
  threads::adopt(self, thread);
  Handle nameString = name != nullptr ? MOKA_TRY(newString(self, name)) : Handle();
  Method* constructor = requiredMethod(classes.Thread, "<init>",
                                       name != nullptr ? "(Ljava/lang/ThreadGroup;Ljava/lang/String;)V"
                                                       : "(Ljava/lang/ThreadGroup;Ljava/lang/Runnable;)V");
  MOKA_TRY(callMethod(self, constructor, {thread, group, nameString}));
  // The constructor has reset these.
  java_thread::setDaemon(thread.get(), self.isDaemon);
  java_thread::setStatus(thread.get(), ThreadStatus::Runnable);
  return {};
}

Result<void> addToGroup(Thread& self, Handle group, Handle thread) {
  if (!jdk.groupsListThreads) return {};
  MOKA_TRY(callMethod(self, requiredMethod(classes.ThreadGroup, "add", "(Ljava/lang/Thread;)V"), {group, thread}));
  return {};
}

// Tells Unsafe the size of an address and of a page, and that unaligned accesses work. The initialiser of
// UnsafeConstants zeroes these fields, so they are set after it has run.
Result<void> setUnsafeConstants(Thread& self) {
  Class* constants = MOKA_TRY(bootClass(self, "jdk/internal/misc/UnsafeConstants"));
  setField(constants->mirror(), constants, "ADDRESS_SIZE0", int32_t{sizeof(void*)});
  setField(constants->mirror(), constants, "PAGE_SIZE", int32_t{getpagesize()});
  setField(constants->mirror(), constants, "UNALIGNED_ACCESS", true);
  return {};
}

Result<void> startManagementAgent(Thread& self) {
  Value loader = MOKA_TRY(callStatic(self, classes.ClassLoader, "getSystemClassLoader", "()Ljava/lang/ClassLoader;"));
  Class* agent = MOKA_TRY(loadClass(self, Loader::of(loader.asHandle().get()), "jdk/internal/agent/Agent"));
  MOKA_TRY(ensureInitialized(self, agent));
  MOKA_TRY(callStatic(self, agent, "startAgent", "()V"));
  return {};
}

// Raises the soft limit on open files to the hard limit. Servers count on more files than the usual soft limit allows.
void raiseFileLimit() {
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

}  // namespace

bool wantsManagementAgent() {
  return std::ranges::any_of(settings().properties,
                             [](const auto& property) { return property.first.starts_with("com.sun.management"); });
}

void appendBootClassPath(std::string_view path) {
  std::string& all = settings().properties["jdk.boot.class.path.append"];
  all.append(all.empty() ? "" : ":").append(path);
  boot_image::appendPath(path);
}

Settings& settings() {
  static Settings instance;
  return instance;
}

Checked<> install() {
  for (auto bind : {bindArray,          bindClass,         bindContinuation,
                    bindFlightRecorder, bindForeignLinker, bindIncubatingLinker,
                    bindMath,           bindVectorSupport, bindMethodHandleNatives,
                    bindObject,         bindPerf,          bindReference,
                    bindReflection,     bindScopedMemory,  bindStackWalker,
                    bindString,         bindSystem,        bindThread,
                    bindThrowable,      bindUnsafe,        bindVirtualThread}) {
    bind();
  }
  if (flags::MaxFDLimit) raiseFileLimit();
  threads::jniFunctionTable = jni::functionTable();
  jniInvoker = jni::invokeNativeMethod;
  return jni::loadLibjava(settings().javaHome + "/lib/libjava.so");
}

Result<void> startCore(Thread& self) {
  HandleScope scope(self);
  MOKA_TRY(ensureInitialized(self, classes.String));
  setField(classes.String->mirror(), classes.String, "COMPACT_STRINGS", flags::CompactStrings);
  MOKA_TRY(initializeAll(self, {"java/lang/System", "java/lang/Class", "java/lang/ThreadGroup"}));
  MOKA_TRY(createThreadGroups(self));
  MOKA_TRY(ensureInitialized(self, classes.Thread));
  MOKA_TRY(constructThreadObject(self, "main", mainThreadGroup));  // If it must be in its group, initPhase1 adds it.
  MOKA_TRY(ensureInitialized(self, classes.Module));
  MOKA_TRY(setUnsafeConstants(self));
  readyForJni.announce(self);
  MOKA_TRY(initializeAll(self, {"java/lang/reflect/Method", "java/lang/ref/Finalizer"}));
  MOKA_TRY(callStatic(self, classes.System, "initPhase1", "()V"));
  MOKA_TRY(prepareErrors(self));
  MOKA_TRY(startSignalDispatcher(self));
  // Initialise these while only one thread uses them. Two threads that raced to do so could deadlock.
  return initializeAll(
      self, {"java/lang/invoke/MethodHandle", "java/lang/invoke/MemberName", "java/lang/invoke/MethodHandleNatives"});
}

Result<void> startModules(Thread& self) {
  Value status = MOKA_TRY(callStatic(self, classes.System, "initPhase2", "(ZZ)I", {false, false}));
  if (status.asInt() != 0) return Thrown{};
  return {};
}

Result<void> startSystem(Thread& self) {
  HandleScope scope(self);
  events::modulesDefined.announce(self);
  MOKA_TRY(callStatic(self, classes.System, "initPhase3", "()V"));
  auto now = std::chrono::system_clock::now().time_since_epoch() - std::chrono::nanoseconds(log::uptimeNanos());
  settings().startMillis = std::chrono::duration_cast<std::chrono::milliseconds>(now).count();
  readyForTools.announce(self);
  events::started.announce(self);
  if (wantsManagementAgent()) MOKA_TRY(startManagementAgent(self));
  return {};
}

Result<void> createThreadObject(Thread& self, const char* name, Handle group) {
  HandleScope scope(self);
  if (!group) group = mainThreadGroup;
  MOKA_TRY(constructThreadObject(self, name, group));
  MOKA_TRY(addToGroup(self, group, self.threadObject()));
  events::threadStarted.announce(self);
  return {};
}

Result<void> startDaemon(Thread& self, std::string_view name, void (*body)(Thread&), threads::Visibility visibility) {
  HandleScope scope(self);
  Handle nameString = MOKA_TRY(newString(self, name));
  Handle thread =
      MOKA_TRY(construct(self, classes.Thread, "(Ljava/lang/ThreadGroup;Ljava/lang/Runnable;Ljava/lang/String;JZ)V",
                         {systemThreadGroup, Handle(), nameString, int64_t{0}, false}));
  java_thread::setDaemon(thread.get(), true);
  setField(thread, "contextClassLoader", Handle());  // An inherited loader would be kept from unloading for ever.
  if (visibility == threads::Visibility::Everyone) MOKA_TRY(addToGroup(self, systemThreadGroup, thread));
  return threads::start(self, thread, body, visibility);
}

Handle topThreadGroup() { return systemThreadGroup; }

void shutDown(Thread& self) {
  HandleScope scope(self);
  threads::awaitOtherNonDaemons(self);
  self.pendingException = nullptr;
  if (Result<Class*> shutdown = bootClass(self, "java/lang/Shutdown")) {
    static_cast<void>(callStatic(self, shutdown.value(), "shutdown", "()V"));
  }
  self.pendingException = nullptr;
  events::exiting.announce(self);
  collector->logAtExit();
}

void exitProcess(int status) {
  transient_files::removeAll();
  std::fflush(nullptr);
  _exit(status);
}

}  // namespace moka::library
