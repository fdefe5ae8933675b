// What the parsers of one compilation share: that of the method itself, and one for each call that is inlined.
#pragma once

#include <vector>

#include "jit/frontend/compilation.h"
#include "jit/ir/builder.h"

namespace moka::jit {

using Arguments = std::vector<Node*>;

struct ParseContext {
  // A trusted final field of an object allocated in this graph, and the value that its constructor gave it.
  struct Captured {
    Node* object;
    Field* field;
    Node* value;
  };

  Compilation& compilation;
  Builder builder;
  std::vector<Captured> captured;
  bool hasAllocations = false;  // So far.

  // Makes the code tell the policy when the counter is used up. Does nothing for nullptr.
  void countDown(int32_t* counter, FrameState* state) {
    if (counter == nullptr) return;
    Node* countdown = builder.add(Op::Countdown, Type::Void, {builder.graph.address(counter)});
    countdown->set<payload::Callee>(compilation.feedback.counterStub());
    countdown->state = state;
  }
};

}  // namespace moka::jit
