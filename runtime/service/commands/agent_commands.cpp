// The diagnostic commands for JVMTI agents.
#include "runtime/service/commands/agent_commands.h"

#include <dlfcn.h>

#include "runtime/base/flag_table.h"
#include "runtime/base/patience.h"
#include "runtime/library/native_entry.h"
#include "runtime/object/events.h"
#include "runtime/service/commands/java_access.h"
#include "runtime/service/jvmti/environment.h"
#include "runtime/thread/safepoint.h"

namespace moka::commands {
namespace {

constexpr const char* kJavaAgentLibrary = "instrument";

// A tool that has attached early is served a moment before the VM counts as live, which an agent expects it to be.
void awaitLivePhase(Thread& self) {
  SafeScope safe(self);
  for (Patience patience; jvmti::phase == JVMTI_PHASE_START;) patience.wait();
}

Checked<> loadNamedAgent(Invocation& call) {
  jvmti::Agent agent{.library = call.text("library path"), .isPath = true, .options = call.text("agent option")};
  if (agent.library.ends_with(".jar")) {
    agent = {.library = kJavaAgentLibrary,
             .options = agent.library + (agent.options.empty() ? "" : "=" + agent.options)};
  }
  call.output = MOKA_TRY(loadAgent(call.self, agent));
  return {};
}

Checked<> askAgentsToDump(Invocation& call) {
  events::dumpRequested.announce(call.self);
  return {};
}

// Has the JDK's debugging agent start to listen, if its option onjcmd=y has kept it waiting for this.
Checked<> startDebugging(Invocation& call) {
  using Start =
      const char* (*)(JNIEnv*, jobject thread, const char** transport, const char** address, jboolean* isFirst);
  awaitLivePhase(call.self);
  jobject thread = jni::newLocalReference(call.self, call.self.javaThread);
  SafeScope safe(call.self);
  void* agent = dlopen("libjdwp.so", RTLD_NOW | RTLD_NOLOAD);
  auto start = reinterpret_cast<Start>(agent != nullptr ? dlsym(agent, "debugInit_startDebuggingViaCommand") : nullptr);
  if (start == nullptr) return Problem{"The VM was not started with -agentlib:jdwp"};
  const char* transport = "";
  const char* address = "";
  jboolean isFirst = JNI_FALSE;
  if (const char* refusal = start(jni::envOf(call.self), thread, &transport, &address, &isFirst))
    return Problem{refusal};
  call.output =
      fmt::format("Debugging {}.\nTransport : {}\nAddress : {}\n", isFirst ? "has been started" : "is already active",
                  transport, address != nullptr ? address : "any free port");
  return {};
}

const Subscription kCommands(tableIsBeingFilled, [](Table& table) {
  table.add({.name = "JVMTI.agent_load",
             .description = "Load a native agent, or a Java agent if the name ends in .jar.",
             .run = loadNamedAgent,
             .parameters = {argument("library path", Type::String, "The agent's file"),
                            optionalArgument("agent option", Type::String, "The text to give the agent")},
             .permission = Permission::Control});
  table.add({.name = "JVMTI.data_dump",
             .description = "Ask the agents to dump their data.",
             .run = askAgentsToDump,
             .impact = "High: it depends on the agents.",
             .runsJava = true});
  table.add({.name = "VM.start_java_debugging",
             .description = "Let a debugger attach, if the jdwp agent was loaded with onjcmd=y.",
             .run = startDebugging,
             .permission = Permission::Control,
             .runsJava = true});
});

}  // namespace

Checked<std::string> loadAgent(Thread& self, const jvmti::Agent& agent) {
  MOKA_TRY(checkMayRunJava(self));
  if (!flags::EnableDynamicAgentLoading) return Problem{"-XX:-EnableDynamicAgentLoading forbids loading an agent"};
  if (agent.library.empty()) return Problem{"The agent has no name"};
  if (agent.library == kJavaAgentLibrary) MOKA_TRY(loadModule(self, "java.instrument"));
  awaitLivePhase(self);
  return fmt::format("return code: {}\n", MOKA_TRY(jvmti::attachAgent(self, agent)));
}

}  // namespace moka::commands
