// What the parsers of one compilation share: that of the method itself, and one for each call that is inlined.
#pragma once

#include <vector>

#include "jit/frontend/compilation.h"
#include "jit/ir/builder.h"

namespace moka::jit {

using Arguments = std::vector<Node*>;

struct ParseContext {
  // The value that a constructor stored in a trusted final field of an object allocated in this graph. Later loads use
  // it directly, so that a lambda's captured values are known while calls are inlined.
  struct Captured {
    Node* object;
    Field* field;
    Node* value;
  };

  Compilation& compilation;
  Builder builder;
  std::vector<Captured> captured;
  int loopCount = 0;            // How many loops have been opened so far.
  bool hasAllocations = false;  // Whether an allocation has been parsed so far.

  // Adds a Countdown, which calls the tiering policy when the counter runs out. Does nothing if the counter is nullptr.
  void countDown(int32_t* counter, FrameState* state) {
    if (counter == nullptr) return;
    Node* countdown = builder.add(Op::Countdown, Type::Void, {builder.graph.address(counter)});
    countdown->set<payload::Callee>(compilation.feedback.counterStub(false));
    countdown->state = state;
  }
};

}  // namespace moka::jit
