// Which calls are inlined. Calls are decided in the order in which they are parsed, so the bar rises as the graph
// grows: that leaves room for a hot call that comes late.
#include <algorithm>

#include "jit/frontend/method_parser.h"
#include "jit/ir/trace.h"
#include "runtime/base/flags.h"
#include "runtime/classfile/slot_liveness.h"
#include "runtime/code/compile_commands.h"
#include "runtime/object/well_known.h"
#include "runtime/thread/safepoint.h"

namespace moka::jit {
namespace {

constexpr int kTrivialSize = 8;  // In bytecode bytes: about what the call itself would cost.
constexpr int kProfiledInlineSize = 20;
constexpr int kMaxSimpleDepth = 5;
constexpr int kMaxForcedDepth = 80;
constexpr int kMaxRecursion = 1;

// In nodes.
constexpr uint32_t kSimpleBudget = 1500;
constexpr uint32_t kOptimizingBudget = 5000;
constexpr uint32_t kForcedBudget = 15000;
constexpr float kLargeOptimizedSize = 900;
// A callee above both of these is inlined only if it may gain from its arguments.
constexpr float kMediumOptimizedSize = 250;
constexpr float kWorkThatHidesCall = 200;
constexpr float kWorkThatHidesResult = 600;  // The same if it returns an object, which inlining might remove.

// In executions for each entry to the root method.
constexpr double kRareFrequency = 0.005;
constexpr double kHotFrequency = 0.1;

bool tellsCallee(Node* argument) {
  Node* value = unrefined(argument);
  return value->op == Op::New || value->op == Op::NewArray || value->op == Op::Box || value->has(kFloating);
}

}  // namespace

const char* MethodParser::reasonNotToInline(Method& target, const Arguments& arguments) const {
  if (target.kind != MethodKind::Bytecode) return "no bytecode";
  if (target.has(Trait::DontInline)) return "annotated";
  if (compile_commands::forbidsInlining(target)) return "forbidden by a CompileCommand";
  if (!target.holder->isLinked()) return "not linked";
  uint32_t nodes = graph_.nodeCount();
  if (nodes > kForcedBudget) return "graph too large";
  if (depth_ >= kMaxForcedDepth) return "too deep";
  int recursion = 0;
  for (const MethodParser* parser = this; parser != nullptr; parser = parser->caller_)
    recursion += &parser->method_ == &target;
  bool isOptimizing = compilation_.tier().optimizes;
  // One lambda form may serve several handles of a chain.
  if (target.has(Trait::ForceInline) && (recursion <= kMaxRecursion || target.has(Trait::CompiledLambdaForm)))
    return nullptr;
  if (recursion <= kMaxRecursion && compile_commands::forcesInlining(target)) return nullptr;
  if (recursion > (isOptimizing ? kMaxRecursion : 0)) return "recursive";
  int size = target.codeLength;
  if (size <= kTrivialSize && flags::MaxInlineSize > 0 && chargedDepth_ < 2 * flags::MaxInlineLevel) return nullptr;
  if (chargedDepth_ >= flags::MaxInlineLevel) return "too deep";

  if (!isOptimizing) {
    if (size > (compilation_.tier().gathersProfile ? std::min<int64_t>(kProfiledInlineSize, flags::MaxInlineSize)
                                                   : flags::MaxInlineSize)) {
      return "too large";
    }
    if (target.holder->isSubtypeOf(classes.Throwable)) return "part of an exception";
    return chargedDepth_ >= kMaxSimpleDepth ? "too deep" : nodes > kSimpleBudget ? "graph too large" : nullptr;
  }

  if (nodes > kOptimizingBudget) return "graph too large";
  double frequency = b_.isReachable() ? b_.block->frequency : 0;
  double fullness = static_cast<double>(nodes) / kOptimizingBudget;
  double bar = 1 + 40 * fullness * fullness;
  if (frequency < kRareFrequency * bar) return "rarely called";
  if (size > flags::MaxInlineSize) {
    if (size > flags::FreqInlineSize) return "too large";
    if (frequency < kHotFrequency * bar) return "too large for how often it is called";
    if (target.profile == nullptr) return "no profile";
  }
  CodeEstimate own = compilation_.feedback.estimateOf(target);
  if (own.size > kLargeOptimizedSize) return "already compiled into large code";
  float hiddenBy = target.returnType == BasicType::Reference ? kWorkThatHidesResult : kWorkThatHidesCall;
  bool gainsLittle =
      own.size > kMediumOptimizedSize && own.workPerCall > hiddenBy && std::ranges::none_of(arguments, tellsCallee);
  return gainsLittle ? "does far more work than its call" : nullptr;
}

std::optional<Node*> MethodParser::tryInline(Method& target, const Arguments& arguments) {
  const char* refusal = reasonNotToInline(target, arguments);
  if (refusal == nullptr && target.liveness().hasSubroutines()) refusal = "has subroutines";
  if (graph_.trace != nullptr) graph_.trace->noteCall(&target, !refusal, refusal != nullptr ? refusal : "inlined");
  if (refusal != nullptr) return std::nullopt;

  pollSafepoint(compilation_.self);
  MethodParser callee(context_, target, this, 0);
  callee.callerState_ = makeState(bci_, slots_.depth, true);
  double frequency = b_.block->frequency;
  callee.setArguments(arguments);
  callee.parseBody();
  if (graph_.trace != nullptr) graph_.trace->returnTo(depth_);
  dispatchException(b_.merge(std::move(callee.exits_.throws)));
  Node* result = b_.merge(std::move(callee.exits_.returns));
  // The estimates within a loop are rough, and must not leak out of it.
  if (b_.isReachable()) b_.block->frequency = frequency;
  return result;
}

}  // namespace moka::jit
