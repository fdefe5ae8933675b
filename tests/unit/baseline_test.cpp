// Random programs with more live values than registers, run both as machine code and by walking their graph.
#include <array>
#include <memory>
#include <random>

#include "jit/ir/back_end.h"
#include "jit/ir/builder.h"
#include "jit/ir/cfg.h"
#include "jit/ir/parser.h"
#include "jit/ir/printer.h"
#include "jit/ir/verifier.h"
#include "runtime/code/code_cache.h"
#include "runtime/code/code_image.h"
#include "tests/unit/catch.h"

namespace moka::jit {
namespace {

constexpr int kCells = 64;
using Memory = std::array<int64_t, kCells>;

uint64_t mix(uint64_t a, uint64_t b, uint64_t c, uint64_t d, double x) {
  asm volatile("mov $-1, %%r8; mov $-1, %%r9; mov $-1, %%r10; mov $-1, %%r11; pcmpeqd %%xmm3, %%xmm3"
               :
               :
               : "r8", "r9", "r10", "r11", "xmm3");
  return ((a * 31 + b) * 31 + c) * 31 + d + (x > 0 ? 1 : 0);
}

// Variable i has the type kTypes[i % 3].
class ProgramWriter {
 public:
  ProgramWriter(Graph& graph, unsigned seed) : graph_(graph), b_(graph, graph.newBlock()), random_(seed) {}

  void write() {
    graph_.parameterTypes = {Type::I64};
    memory_ = b_.add(Op::Parameter, Type::I64);
    for (int i = 0, count = 3 * (1 + below(16)); i < count; i++)
      variables_.push_back(b_.convert(kTypes[i % 3], load()));
    statements(0);
    for (size_t i = 0; i < variables_.size(); i++) {
      b_.store(kCell, memory_, graph_.i32(static_cast<int>(i)), b_.convert(Type::I64, variables_[i]));
    }
    b_.terminate(graph_.newNode(Op::Return, Type::Void));
    orderBlocks(graph_);
  }

 private:
  static constexpr std::array kTypes{Type::I32, Type::I64, Type::F64};
  static constexpr Access kCell{.type = MemoryType::I64, .scale = 8};

  int below(size_t limit) { return static_cast<int>(random_() % limit); }
  Node*& variable(Type type) {
    return variables_[3 * below(variables_.size() / 3) + (std::ranges::find(kTypes, type) - kTypes.begin())];
  }
  Type integerType() { return kTypes[below(2)]; }
  Node* cellIndex() { return b_.binary(Op::And, variable(Type::I32), kCells - 1); }
  Node* load() {
    return b_.load(kCell, memory_, variables_.size() < 3 || below(2) == 0 ? graph_.i32(below(kCells)) : cellIndex());
  }

  Node* operand(Type type) {
    if (below(5) != 0) return type == Type::I64 && below(6) == 0 ? load() : variable(type);
    if (type == Type::F64) return graph_.f64(below(9) - 4);
    return type == Type::I64 && below(2) == 0 ? graph_.i64(int64_t{below(99)} << 33)
                                              : graph_.constant(type, below(12) - 2);
  }

  Condition condition(Type type) {
    Node* left = variable(type);
    return {static_cast<Cond>(below(10)), left, operand(type)};
  }

  Node* expression(Type type) {
    constexpr std::array kBinary{Op::Add, Op::Sub, Op::Mul, Op::And, Op::Or, Op::Xor};
    constexpr std::array kShifts{Op::Shl, Op::Shr, Op::UShr};
    Node* left = variable(type);
    switch (below(type == Type::F64 ? 5 : 10)) {
      case 0: return left;
      case 1: return b_.convert(type, variable(kTypes[below(3)]));
      case 5: return b_.binary(kShifts[below(3)], left, operand(Type::I32));
      case 6:
        return b_.binary(below(2) == 0 ? Op::Div : Op::Rem, left,
                         b_.binary(Op::Add, b_.binary(Op::And, variable(type), 255), 2));
      case 7: return b_.select(condition(integerType()), left, operand(type));
      case 8: return b_.convert(type, b_.compare(condition(kTypes[below(3)])));
      default: return b_.binary(kBinary[below(type == Type::F64 ? 3 : 6)], left, operand(type));
    }
  }

  void conditional(int depth) {
    constexpr std::array kProbabilities{0.5F, 0.9F, 0.02F, kColdProbability};
    Condition test = condition(kTypes[below(3)]);
    auto [yes, no] = b_.branch(test, kProbabilities[below(4)]);
    std::vector<Node*> before = variables_;
    std::vector<Arrival> arrivals;
    std::vector<std::vector<Node*>> outcomes;
    for (Block* arm : {yes, no}) {
      if (arm == nullptr) continue;
      b_.block = arm;
      variables_ = before;
      statements(depth + 1);
      arrivals.push_back({b_.block});
      outcomes.push_back(variables_);
    }
    b_.merge(arrivals);
    for (size_t i = 0; i < variables_.size() && outcomes.size() == 2; i++) {
      variables_[i] = b_.phi(b_.block, std::array{outcomes[0][i], outcomes[1][i]});
    }
  }

  void loop(int depth) {
    Block* header = graph_.newBlock();
    b_.jump(header);
    b_.block = header;
    auto open = [&](Node* initial) {
      Node* phi = header->phis.emplace_back(graph_.newNode(Op::Phi, initial->type, {initial}));
      phi->block = header;
      return phi;
    };
    std::vector<Node*> invariant = variables_;
    for (Node*& value : variables_) value = below(2) == 0 ? open(value) : value;
    std::vector<Node*> atHeader = variables_;
    Node* turn = open(graph_.i32(0));
    Block* exit = b_.continueIf({Cond::Lt, turn, graph_.i32(3)}, 0.9F);
    statements(depth + 1);
    for (size_t i = 0; i < variables_.size(); i++) {
      if (atHeader[i] != invariant[i]) atHeader[i]->inputs.push_back(variables_[i]);
    }
    turn->inputs.push_back(b_.binary(Op::Add, turn, 1));
    b_.jump(header);
    b_.block = exit;
    variables_ = atHeader;
  }

  void statements(int depth) {
    for (int count = below(depth == 0 ? 40 : 10); count > 0; count--) {
      Type type = kTypes[below(3)];
      switch (below(depth < 4 ? 14 : 11)) {
        case 0: b_.store(kCell, memory_, cellIndex(), operand(Type::I64)); break;
        case 1:
          variable(Type::I64) = b_.callLeaf(
              reinterpret_cast<void*>(mix), Type::I64,
              {operand(Type::I64), operand(Type::I64), operand(Type::I64), operand(Type::I64), operand(Type::F64)},
              kAliasImmutable);
          break;
        case 2: std::swap(variable(type), variable(type)); break;
        case 3: {
          Node* index = cellIndex();
          b_.store(kCell, memory_, index, b_.binary(Op::Add, b_.load(kCell, memory_, index), variable(Type::I64)));
          break;
        }
        case 11:
        case 12: conditional(depth); break;
        case 13: loop(depth); break;
        default: variable(type) = expression(type);
      }
    }
  }

  Graph& graph_;
  Builder b_;
  std::mt19937 random_;
  Node* memory_ = nullptr;
  std::vector<Node*> variables_;
};

// An I32 is held sign-extended, and an F64 as its bits.
class Evaluator {
 public:
  Evaluator(const Graph& graph, Memory& memory) : memory_(memory), values_(graph.nodeCount()) {}

  void run(const Block* block) {
    for (;;) {
      for (const Node* node : block->nodes)
        values_[node->id] = node->type == Type::I32 ? int32_t(compute(node)) : compute(node);
      const Node* last = block->terminator();
      if (last->op == Op::Return) return;
      const Block* next = block->successors[last->op == Op::Branch && !holds(last) ? 1 : 0];
      std::vector<int64_t> arriving;
      for (const Node* phi : next->phis) arriving.push_back(in(phi, next->indexOfPredecessor(block)));
      for (size_t i = 0; i < arriving.size(); i++) values_[next->phis[i]->id] = arriving[i];
      block = next;
    }
  }

 private:
  int64_t in(const Node* node, size_t index) const {
    const Node* input = node->input(index);
    return input->isConst() ? input->asInteger() : values_[input->id];
  }
  double real(const Node* node, size_t index) const { return std::bit_cast<double>(in(node, index)); }

  bool holds(const Node* node) const {
    auto test = [&](auto a, auto b, auto ua, auto ub) {
      return std::array{
          a == b, a != b, a<b, a >= b, a <= b, a> b, !(ua >= ub), !(ua < ub), !(ua > ub), !(ua <= ub)}[int(node->cond)];
    };
    if (node->input(0)->type == Type::F64) return test(real(node, 0), real(node, 1), real(node, 0), real(node, 1));
    return test(in(node, 0), in(node, 1), uint64_t(in(node, 0)), uint64_t(in(node, 1)));
  }

  int64_t convert(const Node* node) const {
    if (node->type == Type::F64) return std::bit_cast<int64_t>(double(in(node, 0)));
    if (node->input(0)->type != Type::F64) return in(node, 0);
    double value = real(node, 0);
    int64_t most = node->type == Type::I32 ? INT32_MAX : INT64_MAX;
    return value != value ? 0 : value >= double(most) ? most : value <= double(~most) ? ~most : int64_t(value);
  }

  int64_t compute(const Node* node) {
    auto wrap = [&](size_t index) { return uint64_t(in(node, index)); };
    auto count = [&] { return in(node, 1) & (node->type == Type::I32 ? 31 : 63); };
    auto arithmetic = [&](auto apply) {
      return node->type == Type::F64 ? std::bit_cast<int64_t>(apply(real(node, 0), real(node, 1)))
                                     : int64_t(apply(wrap(0), wrap(1)));
    };
    switch (node->op) {
      case Op::Add: return arithmetic(std::plus());
      case Op::Sub: return arithmetic(std::minus());
      case Op::Mul: return arithmetic(std::multiplies());
      case Op::Neg: return node->type == Type::F64 ? std::bit_cast<int64_t>(-real(node, 0)) : int64_t(-wrap(0));
      case Op::Div: return in(node, 0) / in(node, 1);
      case Op::Rem: return in(node, 0) % in(node, 1);
      case Op::And: return in(node, 0) & in(node, 1);
      case Op::Or: return in(node, 0) | in(node, 1);
      case Op::Xor: return in(node, 0) ^ in(node, 1);
      case Op::Shl: return int64_t(wrap(0) << count());
      case Op::Shr: return in(node, 0) >> count();
      case Op::UShr: return int64_t((node->type == Type::I32 ? uint32_t(wrap(0)) : wrap(0)) >> count());
      case Op::Convert: return convert(node);
      case Op::ZeroExtend: return uint32_t(wrap(0));
      case Op::SignExtend8: return int8_t(wrap(0));
      case Op::Compare: return holds(node) ? 1 : 0;
      case Op::Select: return in(node, holds(node) ? 2 : 3);
      case Op::Load: return memory_[in(node, 1) + node->access.offset / 8];
      case Op::Store: return memory_[in(node, 1) + node->access.offset / 8] = in(node, 2);
      case Op::CallLeaf: return int64_t(mix(wrap(0), wrap(1), wrap(2), wrap(3), real(node, 4)));
      case Op::Parameter:
      case Op::Jump:
      case Op::Branch:
      case Op::Return: return 0;
      default: FAIL("cannot evaluate " << info(node->op).name); return 0;
    }
  }

  Memory& memory_;
  std::vector<int64_t> values_;
};

// Java's convention preserves fewer registers than C's, so this function saves the others.
[[gnu::noinline]] void callCompiled(uint8_t* code, int64_t* memory) {
  reinterpret_cast<void (*)(int64_t*)>(code)(memory);
  asm volatile("" : : : "rbx", "r12", "r13");
}

TEST_CASE("compiled code computes what its graph says, whatever is spilled", "[baseline]") {
  REQUIRE((code_cache::start() != nullptr || code_cache::initialize()));
  std::unique_ptr<BackEnd> backEnd(newBaselineBackEnd());
  for (unsigned seed = 0; seed < 400; seed++) {
    CAPTURE(seed);
    TextOracle classes;
    Graph graph(classes);
    ProgramWriter(graph, seed).write();
    for (Block* block : graph.blocks) block->frequency = 1.0 + (block->id * 7 + seed) % 5;
    CodeImage image;
    REQUIRE(static_cast<bool>(backEnd->compile(graph, VmConfig{}, image)));

    Memory expected;
    std::ranges::generate(expected,
                          [random = std::mt19937_64(seed)]() mutable { return int64_t(random()) >> random() % 64; });
    Memory actual = expected;
    Evaluator(graph, expected).run(graph.entry());
    callCompiled(image.start, actual.data());
    REQUIRE(actual == expected);
    code_cache::release(image.start, image.size);
  }
}

}  // namespace
}  // namespace moka::jit
