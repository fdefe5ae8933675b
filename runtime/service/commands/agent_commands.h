// Loads an agent for a tool, which asks either with the operation `load` or with the command JVMTI.agent_load.
#pragma once

#include "runtime/service/jvmti/agents.h"

namespace moka::commands {

// Returns the line that tells the tool what the agent's Agent_OnAttach returned.
Checked<std::string> loadAgent(Thread& self, const jvmti::Agent& agent);

}  // namespace moka::commands
