// The diagnostic commands for JVMTI agents.
#include "runtime/service/commands/agent_commands.h"

#include "runtime/base/flag_table.h"
#include "runtime/base/patience.h"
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
});

}  // namespace

Checked<std::string> loadAgent(Thread& self, const jvmti::Agent& agent) {
  MOKA_TRY(checkMayRunJava(self));
  bool isForbidden = flags::wasSet("EnableDynamicAgentLoading") && !flags::EnableDynamicAgentLoading;
  if (isForbidden) return Problem{"-XX:-EnableDynamicAgentLoading forbids loading an agent"};
  if (agent.library.empty()) return Problem{"The agent has no name"};
  if (agent.library == kJavaAgentLibrary) MOKA_TRY(loadModule(self, "java.instrument"));
  awaitLivePhase(self);
  return fmt::format("return code: {}\n", MOKA_TRY(jvmti::attachAgent(self, agent)));
}

}  // namespace moka::commands
