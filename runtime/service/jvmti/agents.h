// Loads the libraries of agents, at start-up or into a running VM.
#pragma once

#include <string>

#include "runtime/base/result.h"
#include "runtime/thread/thread.h"

namespace moka::jvmti {

struct Agent {
  std::string library;  // A path, or a name such as "jdwp" that is looked up in the JDK and then by the system.
  bool isPath = false;
  std::string options;
};

// Notes an agent of the command line. The second function forgets them all, after a start that failed.
void addStartupAgent(Agent agent);
void forgetStartupAgents();

// Runs the Agent_OnLoad of each, before the first class is loaded.
Checked<> loadStartupAgents();

// Loads an agent into the running VM, and returns what its Agent_OnAttach returned. The thread is Running.
Checked<int> attachAgent(Thread& self, const Agent& agent);

// Runs the Agent_OnUnload of each agent that has one, as the VM exits.
void unloadAgents(Thread& self);

}  // namespace moka::jvmti
