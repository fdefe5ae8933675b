// Starts what the flags of docs/experiments.md ask for, and watches each compilation for them.
#pragma once

#include <memory>
#include <string>

#include "jit/ir/trace.h"
#include "jit/policy/compile_queue.h"

namespace moka::jit::workbench {

class PassHistory;

// Before the first class is loaded. Returns why a file cannot be written, or nothing.
std::string start();

// A compilation that is over. Its thread is Running, and its methods are still loaded.
struct Finished {
  const Task& task;
  int id;
  int64_t startNanos;
  const Trace& trace;
  const CompiledMethod* code;  // Null unless it was installed.
  std::string_view failure;    // Why a compiler gave up, if it did.
};

// Gives the graph a trace if a flag needs one, and reports the compilation when it ends.
class Watch {
 public:
  Watch(const Task& task, int id, Graph& graph, const std::string& failure);
  ~Watch();
  Watch(const Watch&) = delete;
  Watch& operator=(const Watch&) = delete;

  void noteInstalled(const CompiledMethod& code) { code_ = &code; }

 private:
  const Task& task_;
  int id_;
  const std::string& failure_;
  int64_t startNanos_ = 0;
  const CompiledMethod* code_ = nullptr;
  std::unique_ptr<Trace> trace_;
  std::unique_ptr<PassHistory> history_;
};

}  // namespace moka::jit::workbench
