// What a thread leaves for the crash report, which cannot find these out for itself.
#pragma once

#include <string_view>

namespace moka {

struct Method;

struct CrashContext {
  std::string_view fatalError;  // The message of fatal().

  // The compilation that the thread is in.
  const Method* compiledMethod = nullptr;
  int level = 0;
  std::string_view pass;
  std::string_view llvmPass;  // The last optional one that LLVM began. It tells of no others.
};

inline constinit thread_local CrashContext crashContext;

// Names a compilation for as long as it lives.
class CompilationInCrashContext {
 public:
  CompilationInCrashContext(const Method& method, int level) { crashContext = {{}, &method, level, "parse", {}}; }
  ~CompilationInCrashContext() { crashContext = {}; }
  CompilationInCrashContext(const CompilationInCrashContext&) = delete;
  CompilationInCrashContext& operator=(const CompilationInCrashContext&) = delete;
};

}  // namespace moka
