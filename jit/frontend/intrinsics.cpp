#include "jit/frontend/intrinsics.h"

#include <unordered_map>

#include "jit/frontend/parse_calls.h"
#include "jit/opt/vm_layout.h"
#include "runtime/bytecode/constant_pool.h"
#include "runtime/link/loader.h"
#include "runtime/object/compile_commands.h"
#include "runtime/thread/thread.h"

namespace moka::jit {
namespace {

using RowsByName = std::unordered_multimap<std::string_view, const Intrinsic::Row*>;

const RowsByName& rowsByName() {
  static const RowsByName kRows = [] {
    RowsByName rows;
    for (auto table : {mathIntrinsics(), objectIntrinsics(), arrayIntrinsics(), copyIntrinsics(), numberIntrinsics(),
                       reflectionIntrinsics(), threadIntrinsics()}) {
      for (const Intrinsic::Row& row : table) rows.emplace(row.name, &row);
    }
    return rows;
  }();
  return kRows;
}

// Implements a blackhole method, which benchmarks use to keep values alive. Each argument is stored where nothing reads
// it, by a store that no pass may remove.
Intrinsic::Expansion consumeArguments(Intrinsic& call) {
  for (Node* argument : call.arguments) {
    MemoryType type = argument->type == Type::Ref   ? MemoryType::RawRef
                      : argument->type == Type::I32 ? MemoryType::I32
                      : argument->type == Type::I64 ? MemoryType::I64
                      : argument->type == Type::F32 ? MemoryType::F32
                                                    : MemoryType::F64;
    Access sink = vmStateAt(type, offsetof(Thread, scratch));
    sink.ordering = Ordering::Volatile;
    call.b.store(sink, call.graph.thread(), nullptr, argument);
  }
  return nullptr;
}

}  // namespace

Intrinsic::Expansion Intrinsic::expand(MethodParser& parser, Method& target, const Arguments& arguments) {
  Intrinsic call(parser, target, arguments);
  if (compile_commands::isBlackhole(target)) return consumeArguments(call);
  if (!target.holder->loader->isBoot()) return std::nullopt;
  if (target.holder->name == "jdk/internal/misc/Unsafe") return expandUnsafe(call);
  if (target.holder->name == "jdk/internal/vm/vector/VectorSupport") return expandVectorOperation(call);
  auto [first, last] = rowsByName().equal_range(target.name);
  for (; first != last; ++first) {
    const Row& row = *first->second;
    if (row.holder == target.holder->name && (row.descriptor.empty() || row.descriptor == target.descriptor)) {
      return row.build(call);
    }
  }
  return std::nullopt;
}

Intrinsic::Expansion Intrinsic::expandVirtualHashCode(MethodParser& parser, Site& site, const Arguments& arguments) {
  if (!parser.compilation.tier().optimizes || site.dispatch != Dispatch::Virtual) return std::nullopt;
  Builder& b = parser.b;
  Node* callee = loadLow(b, loadClassOf(b, arguments[0]), site.offset);
  Block* isOverridden = b.continueIf({Cond::Eq, callee, b.graph.address(site.method)}, 0.3F);
  Block* unhashed;
  Node* hash = loadIdentityHash(b, arguments[0], unhashed);
  Arrival fast{b.block, hash};
  b.merge({{isOverridden}, {unhashed}});
  Node* called = callMethod(parser, callee, arguments);
  return b.merge({fast, {b.block, called}});
}

// A failure here must not stop the speculation for other counts. It cannot recur, since the interpreter will count it.
Node* Intrinsic::withOwnCounts(Node* value, uint32_t timesFalse, uint32_t timesTrue) {
  if (!parser_.compilation.tier().optimizes) return value;
  if (oracle.prunes && oracle.speculates && (timesFalse == 0) != (timesTrue == 0)) {
    expect({timesTrue != 0 ? Cond::Ne : Cond::Eq, value, graph.i32(0)});
    return graph.i32(timesTrue != 0);
  }
  parser_.countedValue = {value, (timesTrue + 0.5) / (1.0 + timesTrue + timesFalse)};
  return value;
}

Node* Intrinsic::callLeaf(const void* function, Type type, Alias writes) {
  Node* node = b.callLeaf(function, type, {}, writes);
  node->inputs.assign(arguments.begin(), arguments.end());
  return node;
}

Intrinsic::Expansion Intrinsic::callPureNative(Intrinsic& call) {
  void* function = call.method.jniFunction.load(std::memory_order_acquire);
  if (function == nullptr) return std::nullopt;
  Node* node = call.callLeaf(function, typeOf(call.method.returnType), kAliasImmutable);
  node->inputs.insert(node->inputs.begin(), 2, call.graph.i64(0));  // The JNIEnv and the class.
  return node;
}

Method* Intrinsic::enclosingMethod(int depth) const {
  const MethodParser* parser = &parser_;
  for (; parser != nullptr && depth > 0; depth--) parser = parser->caller;
  return parser != nullptr ? &parser->method : nullptr;
}

Node* Intrinsic::orElseCall(Node* value, std::initializer_list<Block*> slowPaths) {
  Arrival fast{b.block, value};
  std::vector<Arrival> arrivals;
  for (Block* path : slowPaths) arrivals.push_back({path});
  b.merge(std::move(arrivals));
  Node* called = callMethod(parser_, graph.address(&method), arguments);
  if (called == nullptr) fast.value = nullptr;
  return b.merge({fast, {b.block, called}});
}

std::string_view Intrinsic::namedClass() const {
  const ConstantPool& pool = parser_.method.pool();
  int index = Instruction(parser_.method.code(), parser_.frame.bci()).poolIndex();
  return pool.tag(index) == PoolTag::InvokeDynamic ? "" : pool.text(pool.classIndex(index));
}

}  // namespace moka::jit
