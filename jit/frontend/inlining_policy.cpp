#include "jit/frontend/inlining_policy.h"

#include <algorithm>

#include "runtime/base/flags.h"
#include "runtime/object/compile_commands.h"
#include "runtime/object/well_known.h"

namespace moka::jit {
namespace {

constexpr int kTrivialSize = 8;  // In bytecode bytes: about what the call itself would cost.
constexpr int kProfiledInlineSize = 20;
constexpr int kMaxSimpleDepth = 5;
constexpr int kMaxForcedDepth = 80;
constexpr int kMaxRecursion = 1;
constexpr int kSmallRecursiveSize = 64;

// Sizes of the graph, in nodes, beyond which inlining stops: at levels 1 and 2, at levels 3 and 4, and even for forced
// calls.
constexpr uint32_t kSimpleBudget = 1500;
constexpr uint32_t kOptimizingBudget = 5000;
constexpr uint32_t kForcedBudget = 15000;
// A callee whose own optimised code has more nodes than this is not inlined.
constexpr float kLargeOptimizedSize = 900;
// A callee whose code is larger than the first and does more work than the second gains little from losing its call. It
// is inlined only if an argument helps it.
constexpr float kMediumOptimizedSize = 250;
constexpr float kWorkThatHidesCall = 200;
// Replaces the second for a callee that returns an object, which inlining might remove.
constexpr float kWorkThatHidesResult = 600;

// In executions for each entry to the root method.
constexpr double kRareFrequency = 0.005;
constexpr double kHotFrequency = 0.1;

// The size of the graph, as the budgets count it. Most nodes that the Vector API adds are gone after escape analysis,
// and all its calls must be inlined for that.
uint32_t sizeOf(const Graph& graph) { return graph.hasVectorLanes ? graph.nodeCount() / 4 : graph.nodeCount(); }

// Whether the callee could be simplified by knowing this argument: a new object or a constant.
bool helpsCallee(Node* argument) {
  Node* value = unrefined(argument);
  return value->op == Op::New || value->op == Op::NewArray || value->op == Op::Box || value->has(kFloating);
}

// What the chain of inlined calls that leads to a call looks like.
struct CallChain {
  int depth = 0;       // Without the methods that the JDK forces inline, such as the plumbing of method handles.
  int recursions = 0;  // How often the target is already in it.

  CallChain(const MethodParser& innermost, const Method& target) {
    for (const MethodParser* parser = &innermost; parser != nullptr; parser = parser->caller) {
      if (parser->caller != nullptr && !parser->method.has(Trait::ForceInline)) depth++;
      if (&parser->method == &target) recursions++;
    }
  }
};

bool isForced(Method& target, const CallChain& chain) {
  // A lambda form may appear several times in a chain, for different method handles, so that is not counted as
  // recursion.
  if (target.has(Trait::ForceInline) && target.has(Trait::CompiledLambdaForm)) return true;
  return chain.recursions <= kMaxRecursion &&
         (target.has(Trait::ForceInline) || compile_commands::forcesInlining(target));
}

// A small method is mostly its own call, so LLVM gains from seeing more of its turns at once.
int mostRecursions(const Tier& tier, const Method& target) {
  if (tier.gathersProfile) return 0;
  return tier.usesLlvm() && target.codeLength <= kSmallRecursiveSize ? kMaxRecursion + 1 : kMaxRecursion;
}

// Levels 1 and 2 go by size alone.
const char* reasonBySize(const MethodParser& parser, Method& target, const CallChain& chain) {
  int64_t largest = flags::MaxInlineSize;
  if (parser.compilation.tier().gathersProfile) largest = std::min<int64_t>(largest, kProfiledInlineSize);
  if (target.codeLength > largest) return "too large";
  if (target.holder->isSubtypeOf(classes.Throwable)) return "part of an exception";
  if (chain.depth >= kMaxSimpleDepth) return "too deep";
  return parser.graph.nodeCount() > kSimpleBudget ? "graph too large" : nullptr;
}

// Levels 3 and 4 weigh the size against how often the call is made, and against what the callee's own code is like.
const char* reasonByProfile(const MethodParser& parser, Method& target, const Arguments& arguments) {
  uint32_t nodes = sizeOf(parser.graph);
  int size = target.codeLength;
  if (nodes > kOptimizingBudget) return "graph too large";
  double frequency = parser.b.isReachable() ? parser.b.block->frequency : 0;
  double fullness = static_cast<double>(nodes) / kOptimizingBudget;
  double thresholdFactor = 1 + 40 * fullness * fullness;
  if (frequency < kRareFrequency * thresholdFactor) return "rarely called";
  if (size > flags::MaxInlineSize) {
    if (size > flags::FreqInlineSize) return "too large";
    if (frequency < kHotFrequency * thresholdFactor) return "too large for how often it is called";
    if (target.profile == nullptr) return "no profile";
  }
  if (parser.graph.hasVectorLanes && target.descriptor.find("Ljdk/incubator/vector/") != std::string_view::npos)
    return nullptr;
  CodeEstimate own = parser.compilation.feedback.estimateOf(target);
  if (own.size > kLargeOptimizedSize) return "already compiled into large code";
  float hiddenBy = target.returnType == BasicType::Reference ? kWorkThatHidesResult : kWorkThatHidesCall;
  bool gainsLittle =
      own.size > kMediumOptimizedSize && own.workPerCall > hiddenBy && std::ranges::none_of(arguments, helpsCallee);
  return gainsLittle ? "does far more work than its call" : nullptr;
}

}  // namespace

const char* reasonNotToInline(const MethodParser& parser, Method& target, const Arguments& arguments) {
  if (target.kind != MethodKind::Bytecode) return "no bytecode";
  if (target.reasonsToInterpret > 0) return "watched by a debugger or an agent";
  if (target.has(Trait::DontInline)) return "annotated";
  if (target.has(Trait::ChangesCurrentThread) && !parser.rootMethod().has(Trait::ChangesCurrentThread))
    return "changes the current thread";
  if (compile_commands::forbidsInlining(target)) return "forbidden by a CompileCommand";
  if (!target.holder->isLinked()) return "not linked";
  if (sizeOf(parser.graph) > kForcedBudget) return "graph too large";
  if (parser.frame.inliningDepth() >= kMaxForcedDepth) return "too deep";

  parser.compilation.feedback.recallProfile(target);
  CallChain chain(parser, target);
  if (isForced(target, chain)) return nullptr;
  bool optimizes = parser.compilation.tier().optimizes;
  if (chain.recursions > mostRecursions(parser.compilation.tier(), target)) return "recursive";
  bool isTrivial = target.codeLength <= kTrivialSize && flags::MaxInlineSize > 0;
  if (isTrivial && chain.depth < 2 * flags::MaxInlineLevel) return nullptr;
  if (chain.depth >= flags::MaxInlineLevel) return "too deep";
  return optimizes ? reasonByProfile(parser, target, arguments) : reasonBySize(parser, target, chain);
}

}  // namespace moka::jit
