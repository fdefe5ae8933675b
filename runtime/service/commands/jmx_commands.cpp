// The diagnostic commands that start and stop the JDK's JMX agent. jconsole and VisualVM use start_local.
#include "runtime/library/support.h"
#include "runtime/service/commands/java_access.h"

namespace moka::commands {
namespace {

// Each option of ManagementAgent.start sets the agent's property com.sun.management.NAME.
constexpr Parameter kAgentOptions[] = {
    option("config.file", Type::String, "A file with the other settings"),
    option("jmxremote.host", Type::String, "The address to listen on"),
    option("jmxremote.port", Type::String, "The port of the RMI registry"),
    option("jmxremote.rmi.port", Type::String, "The port of the RMI connector"),
    option("jmxremote.ssl", Type::String, "Whether the connector uses TLS"),
    option("jmxremote.registry.ssl", Type::String, "Whether the registry uses TLS"),
    option("jmxremote.authenticate", Type::String, "Whether a client needs a password"),
    option("jmxremote.password.file", Type::String, "The file of passwords"),
    option("jmxremote.access.file", Type::String, "The file of each user's rights"),
    option("jmxremote.login.config", Type::String, "The JAAS entry that checks a login"),
    option("jmxremote.ssl.enabled.cipher.suites", Type::String, "The cipher suites to allow"),
    option("jmxremote.ssl.enabled.protocols", Type::String, "The versions of TLS to allow"),
    option("jmxremote.ssl.need.client.auth", Type::String, "Whether a client needs a certificate"),
    option("jmxremote.ssl.config.file", Type::String, "The file that names the key store"),
    option("jmxremote.autodiscovery", Type::String, "Whether to announce the agent by multicast"),
    option("jdp.port", Type::Int, "The port of those announcements"),
    option("jdp.address", Type::String, "Their multicast address"),
    option("jdp.source_addr", Type::String, "Their source address"),
    option("jdp.ttl", Type::Int, "Their time to live"),
    option("jdp.pause", Type::Int, "The seconds between them"),
    option("jdp.name", Type::String, "The name that they give this VM"),
};

Checked<Value> callAgent(Thread& self, std::string_view method, std::string_view descriptor, Arguments arguments = {}) {
  MOKA_TRY(loadModule(self, "jdk.management.agent"));
  Class* agent = MOKA_TRY(orProblem(loadClass(self, Loader::boot(), "jdk/internal/agent/Agent")));
  return orProblem(callStatic(self, agent, method, descriptor, arguments));
}

Checked<> start(Invocation& call) {
  std::string settings;
  for (const Parameter& parameter : kAgentOptions) {
    if (!call.has(parameter.name)) continue;
    settings += fmt::format("{}com.sun.management.{}={}", settings.empty() ? "" : ",", parameter.name,
                            call.text(parameter.name));
  }
  Handle text = MOKA_TRY(orProblem(newString(call.self, settings)));
  MOKA_TRY(callAgent(call.self, "startRemoteManagementAgent", "(Ljava/lang/String;)V", {text}));
  return {};
}

Checked<> startLocal(Invocation& call) {
  MOKA_TRY(callAgent(call.self, "startLocalManagementAgent", "()V"));
  return {};
}

Checked<> stop(Invocation& call) {
  MOKA_TRY(callAgent(call.self, "stopRemoteManagementAgent", "()V"));
  return {};
}

Checked<> printStatus(Invocation& call) {
  Value status = MOKA_TRY(callAgent(call.self, "getManagementAgentStatus", "()Ljava/lang/String;"));
  call.print("{}\n", library::textOf(status.asHandle()));
  return {};
}

const Subscription kCommands(tableIsBeingFilled, [](Table& table) {
  auto add = [&](Command command) {
    command.isForBean = false;
    command.runsJava = true;
    table.add(std::move(command));
  };
  add({.name = "ManagementAgent.start",
       .description = "Start the JMX agent for remote clients.",
       .run = start,
       .parameters = {std::begin(kAgentOptions), std::end(kAgentOptions)}});
  add({.name = "ManagementAgent.start_local",
       .description = "Start the JMX agent for clients on this machine.",
       .run = startLocal});
  add({.name = "ManagementAgent.stop", .description = "Stop the JMX agent for remote clients.", .run = stop});
  add({.name = "ManagementAgent.status", .description = "Print the state of the JMX agents.", .run = printStatus});
});

}  // namespace
}  // namespace moka::commands
