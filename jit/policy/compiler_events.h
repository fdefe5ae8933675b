// The events that the compilers announce. Any number of listeners may subscribe to each, and the workbench is built on
// them.
#pragma once

#include <memory>
#include <vector>

#include "jit/ir/recorded_oracle.h"
#include "jit/policy/compile_queue.h"
#include "runtime/base/event.h"

namespace moka::jit {

// A listener's object for following one compilation. It is destroyed when the compilation ends, whatever the outcome.
class Watch {
 public:
  virtual ~Watch() = default;
  virtual void onParsed() = 0;                           // No pass has run yet.
  virtual void onGenerated(const CodeImage& image) = 0;  // The thread is Safe.
  virtual void onInstalled(const CompiledMethod& code) = 0;
};

// Describes a compilation that is about to start, so its graph is still empty. A listener may attach a Trace to the
// graph, and may add a Watch to learn how the compilation ends.
struct NewCompilation {
  const CompileTask& task;
  int id;
  Graph& graph;
  RecordedOracle& recorded;  // The graph's oracle, under -XX:SaveReplays.
  const Checked<>& outcome;  // Becomes a failure if the compiler gives up. Read it when the Watch is destroyed.
  std::vector<std::unique_ptr<Watch>> watches{};
};

namespace compiler_events {

// A method is called for the first time, and has just got its TierState.
inline constinit Event<Method&> firstCall;

inline constinit Event<NewCompilation&> compilationBegins;

// A speculation of the code has failed.
inline constinit Event<const CompiledMethod&, const TrapSite&> trapped;

// A compiled frame is being deoptimised. The scope is that of its innermost inlined method.
inline constinit Event<const CompiledMethod&, const Scope&> deoptimized;

// The code has been taken out of use: no new call will enter it.
inline constinit Event<const CompiledMethod&> retired;

}  // namespace compiler_events
}  // namespace moka::jit
