// The calls into the JDK that both the diagnostic commands and the other requests of an attached tool make.
#pragma once

#include <string>

#include "runtime/service/commands/command.h"

namespace moka::commands {

// Fails on a thread that cannot run Java code, as the listener cannot if the heap was full when it started.
Checked<> checkMayRunJava(Thread& self);

// These return the system properties, or those for agents, in the format of Properties.store().
Checked<std::string> storedSystemProperties(Thread& self);
Checked<std::string> storedAgentProperties(Thread& self);

// Loads a module of the JDK that the program has not asked for.
Checked<> loadModule(Thread& self, std::string_view name);

}  // namespace moka::commands
