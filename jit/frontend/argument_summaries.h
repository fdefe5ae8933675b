// Finds out whether a method that is not inlined lets an argument escape. If it only borrows the object, the caller can
// put that on the stack. The answer comes from the bytecode of all paths, whether or not they have ever run.
#pragma once

#include <functional>
#include <vector>

#include "jit/frontend/facts.h"
#include "jit/ir/class_oracle.h"
#include "runtime/code/assumptions.h"
#include "runtime/link/site.h"

namespace moka::jit {

// Whether the VM reads the method's second argument, an access control context, from its frame during stack walks. That
// argument therefore always escapes.
inline bool showsContextToVm(const Method& method) {
  return method.name == "executePrivileged" && method.holder->name == "java/security/AccessController";
}

// The answers found in one compilation. They are not kept longer, because they may depend on which classes are linked.
class ArgumentSummaries {
 public:
  ArgumentSummaries(Thread& self, Facts& facts) : self_(self), facts_(facts) {}

  // What a question is about: an argument of exactly `klass`, or else the object of exactly `contentClass` in one of
  // its fields. That object is either borrowed or kept.
  struct Subject {
    Class* klass;
    const Field* field = nullptr;
    Class* contentClass = nullptr;

    bool operator==(const Subject&) const = default;
  };

  // What the callee does with the subject. If `assumptions` is not null, the answer may assume that a call has only the
  // targets that it has so far, and adds that to the list.
  ArgumentUse useOf(Method& callee, size_t argument, Subject subject, std::vector<Assumption>* assumptions);
  // The same for all methods that a virtual or interface call at this bytecode can reach.
  ArgumentUse useAt(Method& caller, int bci, size_t argument, Subject subject, std::vector<Assumption>* assumptions);

 private:
  class Flow;

  // What a method does with a subject that arrives in one local.
  struct Summary {
    Method* method;
    int local;
    Subject subject;
    ArgumentUse use;
    bool isOpen;        // Still being analysed. A recursive call meanwhile assumes that the object is borrowed.
    bool wasConsulted;  // A recursive call has made that assumption.
  };

  ArgumentUse answer(std::vector<Assumption>* assumptions, const std::function<ArgumentUse()>& analyse);
  ArgumentUse summarize(Method& method, int local, Subject subject);
  ArgumentUse summarizeCall(Method& caller, int bci, int local, Subject subject);

  Thread& self_;
  Facts& facts_;
  std::vector<Summary> summaries_;
  std::vector<Assumption>* assumptions_ = nullptr;
  int depth_ = 0;
  int steps_ = 0;
};

}  // namespace moka::jit
