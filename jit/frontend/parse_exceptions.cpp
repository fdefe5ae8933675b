// Exceptions are compiled only where one has been seen. Elsewhere a failed check traps, and a call that throws into a
// frame with a handler or a lock deoptimises it; the interpreter then records the exception for the next compilation.
#include "jit/frontend/method_parser.h"
#include "jit/frontend/runtime_support.h"
#include "jit/ir/cfg.h"
#include "jit/ir/limits.h"
#include "jit/opt/vm_layout.h"
#include "runtime/link/resolution.h"
#include "runtime/object/well_known.h"
#include "runtime/thread/thread.h"

namespace moka::jit {
namespace {

// Of a throw, where one has been seen. Above kColdProbability, so that a handler's calls may still be inlined.
constexpr float kThrowProbability = 0.02F;

}  // namespace

Node* MethodParser::require(Condition condition, TrapReason reason, CodeAddress raise,
                            std::initializer_list<Node*> arguments) {
  if (!b_.isReachable() || fold(graph_, condition) == true) return graph_.i32(0);
  if (!hasFailed(reason)) return speculate(condition, reason);
  auto [holds, fails] = b_.branch(condition, 1 - kThrowProbability);
  b_.block = fails;
  // Not hasFailed(), which also holds for a method that merely speculates no more.
  bool isFrequent =
      compilation_.tier().optimizes && moka::hasFailed(method_, bci_, static_cast<uint8_t>(TrapReason::RareThrow));
  if (Object** shared = isFrequent ? sharedExceptionOf(raise) : nullptr) {
    dispatchException(oracle_.constantIn(graph_, shared));
  } else {
    callRuntime(raise, Type::Void, arguments);
    b_.terminate(graph_.newNode(Op::Unreachable, Type::Void));
  }
  b_.block = holds;
  return b_.add(Op::Anchor, Type::Void);
}

Node* MethodParser::nullCheck(Node* object) {
  if (object->refType.nonNull) return object;
  Node* proof = require({Cond::Ne, object, graph_.null()}, TrapReason::NullCheck, stubs::nullPointer());
  return improve(object, b_.refine(object, proof, {nullptr, false, true}));
}

// Whether an exception here has more to do than pop the physical frame.
bool MethodParser::needsCleanup() const {
  if (!slots_.locks.empty()) return true;
  for (int i = 0; i < method_.handlerCount; i++) {
    ExceptionHandler handler = method_.handler(i);
    if (handler.start <= bci_ && bci_ < handler.end) return true;
  }
  return caller_ != nullptr && caller_->needsCleanup();
}

Node* MethodParser::callRuntime(CodeAddress stub, Type type, std::initializer_list<Node*> arguments) {
  Node* call = graph_.newNode(Op::CallRuntime, type, arguments);
  call->set<payload::Callee>(stub);
  call->state = stateBefore();
  return addCall(call);
}

Node* MethodParser::addCall(Node* call) {
  if (!b_.isReachable()) return call;
  call->onException = onRareException();
  if (call->onException == OnException::Unwind || !hasFailed(TrapReason::Exception)) return b_.add(call);

  call->onException = OnException::Catch;
  Block* from = b_.block;
  b_.terminate(call);
  for (float probability : {1 - kThrowProbability, kThrowProbability}) {
    addEdge(from, graph_.newBlock(), probability);
    from->successors.back()->frequency = from->frequency * probability;
  }
  b_.block = from->successors[1];
  constexpr Access kPending = vmStateAt(MemoryType::RawRef, offsetof(Thread, pendingException));
  Node* exception = b_.load(kPending, graph_.thread(), nullptr, {classes.Throwable, false, true});
  b_.store(kPending, graph_.thread(), nullptr, graph_.null());
  dispatchException(exception);
  b_.block = from->successors[0];
  return call;
}

// Ends the path, at a handler or among the method's exits. Leaves the slots as they were.
void MethodParser::dispatchException(Node* exception) {
  if (!b_.isReachable()) return;
  limits::checkTime();
  Slots saved = slots_;
  for (int i = 0; i < method_.handlerCount && b_.isReachable(); i++) {
    ExceptionHandler handler = method_.handler(i);
    if (bci_ < handler.start || bci_ >= handler.end) continue;
    Node* caught = exception;
    Block* isOther = nullptr;
    if (handler.classIndex != 0) {
      Result<Class*> klass = resolveClass(compilation_.self, method_.holder, handler.classIndex);
      if (!klass) return throwInInterpreter(exception);
      isOther = b_.continueIf({Cond::Ne, b_.instanceOf(exception, klass.value(), false), graph_.i32(0)}, 0.5F);
      caught = b_.pin(exception, {klass.value(), false, true});
    }
    slots_.depth = 0;
    push(caught);
    goTo(blocks_.target(*block_, handler.target));
    slots_ = saved;
    b_.block = isOther;
  }
  if (!b_.isReachable()) return;
  if (slots_.locks.size() != (method_.isSynchronized() ? 1 : 0)) return throwInInterpreter(exception);
  unlockMethod();
  exits_.throws.push_back({std::exchange(b_.block, nullptr), exception});
  slots_ = std::move(saved);
}

void MethodParser::throwInInterpreter(Node* exception) {
  Node* call = b_.add(Op::CallRuntime, Type::Void, {exception});
  call->set<payload::Callee>(stubs::throwException());
  call->state = makeState(bci_, 0, false);
  call->onException = OnException::Deoptimize;
  b_.terminate(graph_.newNode(Op::Unreachable, Type::Void));
}

// For the root method. The state is that of a frame that has nothing left to do.
void MethodParser::throwToCaller() {
  Node* exception = b_.merge(std::move(exits_.throws));
  if (!b_.isReachable()) return;
  Node* call = b_.add(Op::CallRuntime, Type::Void, {exception});
  call->set<payload::Callee>(stubs::throwException());
  call->state = graph_.newState(0);
  call->state->method = &method_;
  call->state->bci = FrameState::kMethodEntry;
  b_.terminate(graph_.newNode(Op::Unreachable, Type::Void));
}

}  // namespace moka::jit
