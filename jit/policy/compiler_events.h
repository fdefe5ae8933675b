// What the compilers announce to whoever listens. The workbench is built on these.
#pragma once

#include <memory>
#include <vector>

#include "jit/policy/compile_queue.h"
#include "runtime/base/event.h"

namespace moka::jit {

// Follows one compilation. It is destroyed when that ends, whatever the outcome.
class Watch {
 public:
  virtual ~Watch() = default;
  virtual void onInstalled(const CompiledMethod& code) = 0;
};

// A compilation whose graph is still empty. A listener may give the graph a trace, and add a Watch.
struct NewCompilation {
  const CompileTask& task;
  int id;
  Graph& graph;
  const Checked<>& outcome;  // Will say why a compiler gave up, if one does.
  std::vector<std::unique_ptr<Watch>> watches{};
};

namespace compiler_events {

// A method is called for the first time, and has just got its TierState.
inline constinit Event<Method&> firstCall;

inline constinit Event<NewCompilation&> compilationBegins;

// A speculation of the code has failed.
inline constinit Event<const CompiledMethod&, const TrapSite&> trapped;

// A frame of the code goes on in the interpreter. The scope is that of its innermost inlined method.
inline constinit Event<const CompiledMethod&, const Scope&> deoptimized;

// No new call will enter the code.
inline constinit Event<const CompiledMethod&> retired;

}  // namespace compiler_events
}  // namespace moka::jit
