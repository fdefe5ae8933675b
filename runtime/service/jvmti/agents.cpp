#include "runtime/service/jvmti/agents.h"

#include <dlfcn.h>

#include <algorithm>

#include "runtime/base/flag_table.h"
#include "runtime/base/host.h"
#include "runtime/base/problem.h"
#include "runtime/library/jni/jni_support.h"
#include "runtime/library/library.h"
#include "runtime/service/jvmti/events.h"

namespace moka::jvmti {
namespace {

using EntryPoint = jint (*)(JavaVM* vm, char* options, void* reserved);

std::vector<Agent> startupAgents;

Mutex mutex{LockRank::Leaf};
std::vector<void*> libraries;  // Of the agents that have started.

std::vector<void*> startedLibraries() {
  std::lock_guard lock(mutex);
  return libraries;
}

Checked<void*> openLibrary(const Agent& agent) {
  std::string file = agent.isPath ? agent.library : "lib" + agent.library + ".so";
  void* library = nullptr;
  if (!agent.isPath) library = dlopen((library::settings().javaHome + "/lib/" + file).c_str(), RTLD_LAZY);
  if (library == nullptr) library = dlopen(file.c_str(), RTLD_LAZY);
  if (library != nullptr) return library;
  return problem("Could not find agent library {} {}, with error: {}", agent.library,
                 agent.isPath ? "in absolute path" : "on the library path", dlerror());
}

// Warns of a native agent that comes into a running VM, unless the user has allowed that or it is loaded already. The
// JDK warns of Java agents itself.
void warnIfUnexpected(const Agent& agent) {
  if (!kWarnsOfAttachedAgents.includeThisOne() || flags::wasSet("EnableDynamicAgentLoading")) return;
  Checked<void*> library = openLibrary(agent);
  if (!library || std::ranges::count(startedLibraries(), library.value()) != 0) return;
  host::print(stderr, fmt::format("WARNING: A JVM TI agent has been loaded dynamically ({})\n"
                                  "WARNING: To allow that without this warning, use -XX:+EnableDynamicAgentLoading\n",
                                  agent.library));
}

// Opens the library and calls one of its entry points, whose result it returns.
Checked<int> start(const Agent& agent, const char* entryPoint) {
  void* library = MOKA_TRY(openLibrary(agent));
  auto function = reinterpret_cast<EntryPoint>(dlsym(library, entryPoint));
  if (function == nullptr)
    return problem("Could not find {} function in the agent library: {}", entryPoint, agent.library);
  // Some agents keep the pointer to their options, so this copy is never freed.
  char* options = nullptr;
  if (!agent.options.empty() && !giveText(agent.options, options))
    return problem("There is no memory for the options of the agent library: {}", agent.library);
  int status = function(library::settings().javaVm, options, nullptr);
  std::lock_guard lock(mutex);
  if (status == JNI_OK && std::ranges::count(libraries, library) == 0) libraries.push_back(library);
  return status;
}

// The module is not in the boot layer if the program is a module that does not require it.
Result<void> loadInstrumentModule(Thread& self) {
  Class* modules = MOKA_TRY(library::bootClass(self, "jdk/internal/module/Modules"));
  Handle name = MOKA_TRY(newString(self, "java.instrument"));
  MOKA_TRY(callStatic(self, modules, "loadModule", "(Ljava/lang/String;)Ljava/lang/Module;", {name}));
  return {};
}

const Subscription kOnNativeLookup(jni::nativeSymbolWanted, [](const std::string& symbol, void*& function) {
  for (void* library : startedLibraries()) {
    if (function == nullptr) function = dlsym(library, symbol.c_str());
  }
});

}  // namespace

void addStartupAgent(Agent agent) { startupAgents.push_back(std::move(agent)); }
void forgetStartupAgents() { startupAgents.clear(); }

Checked<> loadStartupAgents() {
  for (const Agent& agent : startupAgents) {
    if (MOKA_TRY(start(agent, "Agent_OnLoad")) != JNI_OK)
      return problem("agent library failed to init: {}", agent.library);
  }
  phase = JVMTI_PHASE_PRIMORDIAL;
  return {};
}

Checked<int> attachAgent(Thread& self, const Agent& agent) {
  CallbackFrame frame(self);
  if (agent.library == "instrument" && !loadInstrumentModule(self))
    return problem("Could not load the module java.instrument");
  SafeScope safe(self);
  if (agent.library != "instrument") warnIfUnexpected(agent);
  return start(agent, "Agent_OnAttach");
}

void unloadAgents(Thread& self) {
  for (void* library : startedLibraries()) {
    CallbackFrame frame(self);
    SafeScope safe(self);
    auto function = reinterpret_cast<void (*)(JavaVM*)>(dlsym(library, "Agent_OnUnload"));
    if (function != nullptr) function(library::settings().javaVm);
  }
}

}  // namespace moka::jvmti
