// The policy's use of the AOT cache: when it takes code from there instead of compiling, and when it adds to it.
// docs/aot-cache.md is the user's view, and jit/aot has the mechanism. With the cache off, all of this does nothing.
#pragma once

#include <filesystem>
#include <string>

#include "jit/aot/cache_folder.h"
#include "jit/frontend/compilation.h"
#include "jit/policy/compile_queue.h"
#include "jit/policy/tier_state.h"

namespace moka::jit::saved_code {

struct Setting {
  std::filesystem::path defaultFolder;  // May be empty.
  std::string program;
  std::string variant;  // What tells its uses apart.
  std::vector<std::string> agents;
};

// Opens the cache. Call it once the well-known classes are loaded, and before any Java code runs.
void start(const Setting& setting);

// The cache's folder, if the cache is on and no agent can see or change the JDK's start-up. Otherwise null.
const aot::CacheFolder* folderForStartup();

// Whether -XX:CompileTheWorld is to fill the cache, and not only to test the compilers.
bool compilesAheadOfTime();

enum class Outcome : uint8_t {
  None,
  Awaited,    // There is code whose needs do not hold yet, and it is better to wait for that than to compile the task.
  Installed,  // The method, or the task's loop, now has code of at least the task's level.
};

// Whether there is saved code that could serve the task, if it fits. It reads no file. A task of the interpreter's
// level asks for any saved code.
bool hasCandidate(const CompileTask& task);

// Installs the best saved code that fits, and is better than what the method or the task's loop has. Code that has just
// failed to fit is passed over, unless `insists` is set. May reach safepoints.
Outcome reuse(Thread& self, const CompileTask& task, bool insists = false);

// Adds newly compiled code, and the profiles that it was made from. Call it before the code is installed, while the
// compilation has all its root slots. May reach safepoints.
void add(const Compilation& compilation, const CompiledMethod& code, int64_t startNanos, int64_t costNanos);

// The code is retired, and so is not to be installed again.
void noteRetired(const CodeRecord& record);

void recallProfile(Method& method);
CodeEstimate estimateOf(Method& method);
std::vector<uint32_t> unsteadyFieldsOf(Method& method);

// Whether the program is new, and still takes much code from the cache.
bool isWarmingUp();

// The time that LLVM once took for the saved code that this run has installed.
int64_t sparedLlvmNanos();

// Called by a compiler thread, in the Safe state, when it has had no work for a while. A run that is killed later on
// has then saved most of its code.
void saveWhileIdle();

}  // namespace moka::jit::saved_code
