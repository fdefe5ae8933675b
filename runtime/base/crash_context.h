// What each thread is doing, noted for the crash report. The report is written in a signal handler, which has no other
// way to learn these things.
#pragma once

#include <string_view>

namespace moka {

struct Method;

struct CrashContext {
  std::string_view fatalError;  // The message of fatal().

  // The compilation that the thread is running, if any.
  const Method* compiledMethod = nullptr;
  int level = 0;
  std::string_view pass;
  std::string_view llvmPass;  // The last optional pass that LLVM began. It does not report required passes.
};

inline constinit thread_local CrashContext crashContext;

// Records a compilation in the thread's CrashContext for the length of a scope.
class CompilationInCrashContext {
 public:
  CompilationInCrashContext(const Method& method, int level) { crashContext = {{}, &method, level, "parse", {}}; }
  ~CompilationInCrashContext() { crashContext = {}; }
  CompilationInCrashContext(const CompilationInCrashContext&) = delete;
  CompilationInCrashContext& operator=(const CompilationInCrashContext&) = delete;
};

}  // namespace moka
