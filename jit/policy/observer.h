// What the policy tells the workbench, which it does not otherwise know.
#pragma once

#include <memory>
#include <span>
#include <string>

#include "jit/policy/compile_queue.h"

namespace moka::jit {

// Ends with its compilation, whatever the outcome.
class Watch {
 public:
  virtual ~Watch() = default;
  virtual void onInstalled(const CompiledMethod& code) = 0;
};

class Observer {
 public:
  // Before the graph is built, which may get a trace. Null if nothing is wanted of this compilation.
  virtual std::unique_ptr<Watch> watch(const Task& task, int id, Graph& graph, const std::string& failure) = 0;
  virtual void onTrap(const CompiledMethod& code, const TrapSite& trap) = 0;
  virtual void onDeoptimization(const CompiledMethod& code, const Scope& innermost) = 0;
  virtual void onRetirement(const CompiledMethod& code) = 0;
  // The method has just got its TierState.
  virtual void onFirstCall(Method& method) = 0;
  // While the world is stopped.
  virtual void onUnloading(std::span<Class* const> classes) = 0;

 protected:
  ~Observer() = default;
};

// Set before the first class is loaded.
inline Observer* observer = nullptr;

}  // namespace moka::jit
