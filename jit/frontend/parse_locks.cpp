#include "jit/frontend/parse_locks.h"

namespace moka::jit {

void lockObject(MethodParser& parser, Node* object, int resumeBci) {
  if (!parser.b.isReachable()) return;
  parser.frame.slots.locks.push_back(object);
  parser.b.add(Op::MonitorEnter, Type::Void, {object})->state = parser.frame.stateAt(resumeBci);
}

void parseMonitorExit(MethodParser& parser) {
  Node* object = parser.frame.pop();
  if (parser.frame.explicitLockCount() <= 0) return parser.trap(TrapReason::Unsupported);
  parser.speculate({Cond::Eq, object, parser.frame.slots.locks.back()}, TrapReason::Unsupported);
  parser.b.add(Op::MonitorExit, Type::Void, {parser.frame.slots.locks.back()});
  parser.frame.slots.locks.pop_back();
}

void unlockMethod(MethodParser& parser) {
  if (!parser.method.isSynchronized()) return;
  parser.b.add(Op::MonitorExit, Type::Void, {parser.frame.slots.locks.back()});
  parser.frame.slots.locks.pop_back();
}

}  // namespace moka::jit
