// Finds out whether a method that is not inlined lets an argument escape. If it only borrows the object, the caller can
// put that on the stack. The answer comes from the bytecode of all paths, whether or not they have ever run.
#pragma once

#include <vector>

#include "jit/ir/class_oracle.h"
#include "runtime/code/assumptions.h"

namespace moka::jit {

// Whether the VM reads the method's second argument, an access control context, from its frame during stack walks. That
// argument therefore always escapes.
inline bool showsContextToVm(const Method& method) {
  return method.name == "executePrivileged" && method.holder->name == "java/security/AccessController";
}

// The answers found in one compilation. They are not kept longer, because they may depend on which classes are linked.
class ArgumentSummaries {
 public:
  explicit ArgumentSummaries(Thread& self) : self_(self) {}

  // What the callee does with an argument of exactly this class. If `assumptions` is not null, the answer may assume
  // that a method has no override so far, and adds that to the list.
  ArgumentUse useOf(Method& callee, size_t argument, Class* klass, std::vector<Assumption>* assumptions);

 private:
  class Flow;

  // What a method does with an object of exactly `klass` that arrives in one local.
  struct Summary {
    Method* method;
    int local;
    Class* klass;
    ArgumentUse use;
    bool isOpen;        // Still being analysed. A recursive call meanwhile assumes that the object is borrowed.
    bool wasConsulted;  // A recursive call has made that assumption.
  };

  ArgumentUse summarize(Method& method, int local, Class* klass);

  Thread& self_;
  std::vector<Summary> summaries_;
  std::vector<Assumption>* assumptions_ = nullptr;
  int depth_ = 0;
  int steps_ = 0;
};

}  // namespace moka::jit
