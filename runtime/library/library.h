// Starting and stopping the JDK's class library, and the settings that it asks the VM for. libjvm calls these.
#pragma once

#include <jni.h>

#include <map>
#include <string>
#include <vector>

#include "runtime/base/event.h"
#include "runtime/base/result.h"
#include "runtime/thread/thread.h"

namespace moka::library {

// -ea:NAME or -da:NAME. A later switch overrides an earlier one.
struct AssertionSwitch {
  std::string name;  // Of a class or a package, written with dots.
  bool isPackage;
  bool enabled;
};

// What the command line said, besides flags. Constant once the VM runs.
struct Settings {
  std::string javaHome;
  std::map<std::string, std::string> properties;
  std::vector<std::string> vmArguments;
  std::vector<AssertionSwitch> assertionSwitches;
  bool userAssertions = false;
  bool systemAssertions = false;
  JavaVM* javaVm = nullptr;
  int64_t startMillis = 0;  // When the VM was loaded, in milliseconds since 1970.
};
Settings& settings();

// Adds folders and jars to the boot loader's search, as -Xbootclasspath/a does. Call it before the VM starts.
void appendBootClassPath(std::string_view path);

// Whether a property asks for the JMX agent.
bool wantsManagementAgent();

// Loads libjava, binds the VM's native methods and gives the runtime its JNI entry points. Call it before any class is
// loaded or thread attached.
Checked<> install();

// The three phases of the JDK's start-up, which the first thread runs. After the last, a main class can be loaded. If
// one fails with no exception pending, the JDK has already printed why.
Result<void> startCore(Thread& self);
Result<void> startModules(Thread& self);
Result<void> startSystem(Thread& self);

// startCore() has made the main thread's java.lang.Thread, so JNI works, though only for some classes of java.base.
inline constinit Event<Thread&> readyForJni;

// startSystem() has made the system class loader, so a tool may now have Java code run. No agent has run any yet.
inline constinit Event<Thread&> readyForTools;

// SIGQUIT has come. A listener sets the flag if a tool sent it in order to attach, and no threads are printed then.
inline constinit Event<Thread&, bool&> quitSignalled;

// Gives an attached native thread its java.lang.Thread. `name` and `group` may be null.
Result<void> createThreadObject(Thread& self, const char* name, Handle group);

// Waits for the other threads that are not daemons, and runs the shutdown hooks.
void shutDown(Thread& self);

// Flushes the C streams and ends the process, without running shutdown hooks or atexit functions.
[[noreturn]] void exitProcess(int status);

// Describes a Throwable with its causes and stack traces. It runs no Java code, so it works when start-up has failed.
std::string describeThrowable(Object* throwable);

}  // namespace moka::library
