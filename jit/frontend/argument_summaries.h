// What a method that is not inlined may do with an argument, judged from its bytecode on all paths, taken or not.
#pragma once

#include <vector>

#include "jit/ir/class_oracle.h"
#include "runtime/code/assumptions.h"

namespace moka::jit {

// Whether the VM reads the second argument, a context, out of the method's frame. It escapes as the method begins.
inline bool showsContextToVm(const Method& method) {
  return method.name == "executePrivileged" && method.holder->name == "java/security/AccessController";
}

// For one compilation, since an answer may rest on the classes linked so far.
class ArgumentSummaries {
 public:
  explicit ArgumentSummaries(Thread& self) : self_(self) {}

  // Adds what the answer rests on to `assumptions`, or rests on nothing if that is null.
  ArgumentUse useOf(Method& callee, size_t argument, Class* klass, std::vector<Assumption>* assumptions);

 private:
  class Flow;

  // An object of exactly `klass` that arrives in one local.
  struct Summary {
    Method* method;
    int local;
    Class* klass;
    ArgumentUse use;
    bool isOpen;        // Still being worked out, and meanwhile taken to be borrowed.
    bool wasConsulted;  // While it was open.
  };

  ArgumentUse summarize(Method& method, int local, Class* klass);

  Thread& self_;
  std::vector<Summary> summaries_;
  std::vector<Assumption>* assumptions_ = nullptr;
  int depth_ = 0;
  int steps_ = 0;
};

}  // namespace moka::jit
