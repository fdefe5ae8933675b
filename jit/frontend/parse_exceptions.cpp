#include "jit/frontend/parse_exceptions.h"

#include "jit/frontend/parse_locks.h"
#include "jit/frontend/runtime_support.h"
#include "jit/ir/cfg.h"
#include "jit/ir/limits.h"
#include "jit/opt/vm_layout.h"
#include "runtime/exec/debugging/interests.h"
#include "runtime/link/resolution.h"
#include "runtime/object/well_known.h"
#include "runtime/thread/thread.h"

namespace moka::jit {
namespace {

// The probability of an exception where one has been seen. It is above kColdProbability, so that a handler's calls may
// still be inlined.
constexpr float kThrowProbability = 0.02F;

// Whether an exception here needs more than popping the compiled frame: this method or one that it is inlined into has
// a handler or holds a lock.
bool needsCleanup(const MethodParser& parser) {
  if (!parser.frame.slots.locks.empty()) return true;
  for (int i = 0; i < parser.method.handlerCount; i++) {
    ExceptionHandler handler = parser.method.handler(i);
    if (handler.start <= parser.frame.bci() && parser.frame.bci() < handler.end) return true;
  }
  return parser.caller != nullptr && needsCleanup(*parser.caller);
}

// Throws the exception with the frame deoptimised, so that the interpreter finds the handler.
void throwInInterpreter(MethodParser& parser, Node* exception) {
  Node* call = parser.b.add(Op::CallRuntime, Type::Void, {exception});
  call->set<payload::Callee>(stubs::rethrowException());
  call->state = parser.frame.stateForThrow();
  call->onException = OnException::Deoptimize;
  parser.b.terminate(parser.graph.newNode(Op::Unreachable, Type::Void));
}

}  // namespace

Node* require(MethodParser& parser, Condition condition, TrapReason reason, CodeAddress raise,
              std::initializer_list<Node*> arguments) {
  if (!parser.b.isReachable() || fold(parser.graph, condition) == true) return parser.graph.i32(0);
  if (!parser.hasFailed(reason)) return parser.speculate(condition, reason);
  auto [holds, fails] = parser.b.branch(condition, 1 - kThrowProbability);
  parser.b.block = fails;
  // Ask for the recorded failure itself. parser.hasFailed() is true for every reason in a method that has stopped
  // speculating.
  bool isFrequent = parser.compilation.tier().optimizes &&
                    moka::hasFailed(parser.method, parser.frame.bci(), static_cast<uint8_t>(TrapReason::RareThrow));
  if (Object** shared = isFrequent ? sharedExceptionOf(raise) : nullptr) {
    throwException(parser, parser.oracle.constantIn(parser.graph, shared));
  } else {
    callRuntime(parser, raise, Type::Void, arguments);
    parser.b.terminate(parser.graph.newNode(Op::Unreachable, Type::Void));
  }
  parser.b.block = holds;
  return parser.b.add(Op::Anchor, Type::Void);
}

Node* nullCheck(MethodParser& parser, Node* object) {
  if (object->refType.nonNull) return object;
  Node* proof = require(parser, {Cond::Ne, object, parser.graph.null()}, TrapReason::NullCheck, stubs::nullPointer());
  return parser.frame.replaceByRefined(object, parser.b.refine(object, proof, {nullptr, false, true}));
}

OnException onRareException(const MethodParser& parser) {
  return needsCleanup(parser) ? OnException::Deoptimize : OnException::Unwind;
}

Node* callRuntime(MethodParser& parser, CodeAddress stub, Type type, std::initializer_list<Node*> arguments) {
  Node* call = parser.graph.newNode(Op::CallRuntime, type, arguments);
  call->set<payload::Callee>(stub);
  call->state = parser.frame.stateBefore();
  return addCall(parser, call);
}

Node* addCall(MethodParser& parser, Node* call) {
  if (!parser.b.isReachable()) return call;
  call->onException = onRareException(parser);
  if (call->onException == OnException::Unwind || !parser.hasFailed(TrapReason::Exception)) return parser.b.add(call);

  call->onException = OnException::Catch;
  Block* from = parser.b.block;
  parser.b.terminate(call);
  for (float probability : {1 - kThrowProbability, kThrowProbability}) {
    addEdge(from, parser.graph.newBlock(), probability);
    from->successors.back()->frequency = from->frequency * probability;
  }
  parser.b.block = from->successors[1];
  constexpr Access kPending = vmStateAt(MemoryType::RawRef, offsetof(Thread, pendingException));
  Node* exception = parser.b.load(kPending, parser.graph.thread(), nullptr, {classes.Throwable, false, true});
  parser.b.store(kPending, parser.graph.thread(), nullptr, parser.graph.null());
  dispatchException(parser, exception);
  parser.b.block = from->successors[0];
  return call;
}

void throwException(MethodParser& parser, Node* exception) {
  if (debugging::mayReportExceptions && parser.b.isReachable()) {
    Graph& graph = parser.graph;
    Node* interests = parser.b.load(vmStateAt(MemoryType::U8, offsetof(Thread, debug.interests)), graph.thread());
    Node* reports = parser.b.binary(Op::And, interests, DebugState::kThrows | DebugState::kCatches);
    auto [isUnwatched, isWatched] = parser.b.branch({Cond::Eq, reports, graph.i32(0)}, 1 - kThrowProbability);
    parser.b.block = isWatched;
    callRuntime(parser, stubs::throwException(), Type::Void, {exception});
    parser.b.terminate(graph.newNode(Op::Unreachable, Type::Void));
    parser.b.block = isUnwatched;
  }
  dispatchException(parser, exception);
}

void dispatchException(MethodParser& parser, Node* exception) {
  if (!parser.b.isReachable()) return;
  limits::checkTime();
  Slots saved = parser.frame.slots;
  for (int i = 0; i < parser.method.handlerCount && parser.b.isReachable(); i++) {
    ExceptionHandler handler = parser.method.handler(i);
    if (parser.frame.bci() < handler.start || parser.frame.bci() >= handler.end) continue;
    Node* caught = exception;
    Block* isOther = nullptr;
    if (handler.classIndex != 0) {
      Result<Class*> klass = resolveClass(parser.compilation.self, *parser.method.version, handler.classIndex);
      if (!klass) return throwInInterpreter(parser, exception);
      parser.oracle.facts.push_back({.kind = Fact::Kind::PoolClass,
                                     .index = handler.classIndex,
                                     .method = &parser.method,
                                     .klass = klass.value()});
      isOther = parser.b.continueIf(
          {Cond::Ne, parser.b.instanceOf(exception, klass.value(), false), parser.graph.i32(0)}, 0.5F);
      caught = parser.b.pin(exception, {klass.value(), false, true});
    }
    parser.frame.slots.depth = 0;
    parser.frame.push(caught);
    parser.flow.goTo(parser.flow.targetAt(handler.target));
    parser.frame.slots = saved;
    parser.b.block = isOther;
  }
  if (!parser.b.isReachable()) return;
  if (parser.frame.explicitLockCount() != 0) return throwInInterpreter(parser, exception);
  unlockMethod(parser);
  parser.exits.throws.push_back({std::exchange(parser.b.block, nullptr), exception});
  parser.frame.slots = std::move(saved);
}

void throwToCaller(MethodParser& parser) {
  Node* exception = parser.b.merge(std::move(parser.exits.throws));
  if (!parser.b.isReachable()) return;
  Node* call = parser.b.add(Op::CallRuntime, Type::Void, {exception});
  call->set<payload::Callee>(stubs::rethrowException());
  call->state = parser.graph.newState(0);
  call->state->method = &parser.method;
  call->state->bci = FrameState::kMethodEntry;
  parser.b.terminate(parser.graph.newNode(Op::Unreachable, Type::Void));
}

}  // namespace moka::jit
