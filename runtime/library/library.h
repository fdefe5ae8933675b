// The VM's side of the JDK's class library, as the code that starts and stops the VM sees it.
#pragma once

#include <jni.h>

#include <map>
#include <string>
#include <vector>

#include "runtime/base/result.h"
#include "runtime/thread/thread.h"

namespace moka::library {

// -ea:NAME or -da:NAME. A later switch overrides an earlier one.
struct AssertionSwitch {
  std::string name;  // With dots.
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
  int64_t startMillis = 0;  // Since 1970.
};
Settings& settings();

// Whether a property asks for the JMX agent.
bool wantsManagementAgent();

// Loads libjava, binds the VM's native methods and sets the runtime's hooks, before any class is loaded or thread
// attached.
Checked<> install();

// Runs the JDK's start-up on the first thread, up to where a main class can be loaded. If that fails with no
// exception pending, the JDK has already printed why.
Result<void> boot(Thread& self);

// Gives an attached native thread its java.lang.Thread. `name` and `group` may be null.
Result<void> createThreadObject(Thread& self, const char* name, Handle group);

// Waits for the other threads that are no daemons, and runs the shutdown hooks.
void shutDown(Thread& self);

// Ends the process at once, for a VM that has not started.
[[noreturn]] void exitProcess(int status);

// A Throwable with its causes and stack traces, made without running Java code.
std::string describeThrowable(Object* throwable);

}  // namespace moka::library
