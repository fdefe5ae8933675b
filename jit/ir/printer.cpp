#include "jit/ir/printer.h"

#include <fmt/core.h>

#include <iterator>

namespace moka::jit {
namespace {

template <typename Enum>
const char* nameIn(std::span<const char* const> names, Enum value) {
  return names[static_cast<size_t>(value)];
}

bool isNamed(const Node& node) { return node.type != Type::Void || node.op == Op::Anchor || node.op == Op::Guard; }

class Printer {
 public:
  Printer(const Graph& graph, bool renumbers) : graph_(graph), numbers_(renumbers ? graph.nodeCount() : 0, -1) {
    if (!renumbers) return;
    int next = 0;
    for (Block* block : graph.blocks) {
      for (Node* phi : block->phis) numbers_[phi->id] = next++;
      for (Node* node : block->nodes) {
        if (isNamed(*node)) numbers_[node->id] = next++;
      }
    }
  }

  std::string run() {
    for (Block* block : graph_.blocks) {
      write("{}", headingOf(*block));
      if (graph_.isWeighed) write(" frequency={:.3g}{}", block->frequency, block->isCold ? " cold" : "");
      write("\n");
      for (Node* phi : block->phis) print(*phi);
      for (Node* node : block->nodes) print(*node);
    }
    return std::move(text_);
  }

  std::string lineOf(const Node& node) {
    print(node);
    text_.pop_back();
    return std::move(text_);
  }

 private:
  int numberOf(const Node& node) {
    if (numbers_.empty()) return static_cast<int>(node.id);
    if (node.op == Op::Virtual && numbers_[node.id] < 0) numbers_[node.id] = virtualCount_++;
    return numbers_[node.id];
  }

  template <typename... Args>
  void write(fmt::format_string<Args...> format, Args&&... args) {
    text_ += fmt::format(format, std::forward<Args>(args)...);
  }

  void printValue(const Node* node) {
    if (node == nullptr) return write(" _");
    if (node->isNull()) return write(" null");
    switch (node->op) {
      case Op::Const:
        if (node->type == Type::F32) return write(" f32:{}", node->asFloat());
        if (node->type == Type::F64) return write(" f64:{}", node->asDouble());
        return write(" {}:{}", nameIn(kTypeNames, node->type), node->asInteger());
      case Op::Address: return write(" address:{}", node->rawPayload);
      case Op::Object: return write(" object:{}", node->get<payload::RootSlot>());
      case Op::Thread: return write(" thread");
      case Op::Virtual: return write(" virtual:{}", numberOf(*node));
      default: return write(" v{}", numberOf(*node));
    }
  }

  void printState(const FrameState& state) {
    write(" [ {}{}{}", graph_.classes.nameOf(state.method), state.afterCall ? "^" : "@", state.bci);
    for (Node* value : state.locals()) printValue(value);
    write(" |");
    for (Node* value : state.stack()) printValue(value);
    write(" |");
    for (Node* value : state.locks()) printValue(value);
    if (state.elidedLocks != 0) write(" elided={}", state.elidedLocks);
    for (const VirtualObject& object : state.virtualObjects) printVirtual(object);
    write(" ]");
  }

  void printVirtual(const VirtualObject& object) {
    write(" {{");
    printValue(object.identity);
    write(" class={} #{}", graph_.classes.nameOf(object.identity->refType.klass),
          object.identity->get<payload::Length>());
    for (Node* value : object.values) printValue(value);
    for (const Access& field : object.fields) write(" mem={}{:+}", nameIn(kMemoryTypeNames, field.type), field.offset);
    write(" }}");
  }

  void printAccess(const Access& access) {
    write(" mem={}{:+}", nameIn(kMemoryTypeNames, access.type), access.offset);
    if (access.scale != 1) write(" scale={}", access.scale);
    if (access.alias != kAliasAny) write(" alias={}", access.alias);
    if (access.ordering != Ordering::Plain) write(" {}", nameIn(kOrderingNames, access.ordering));
    if (access.skipsBarrier) write(" nocard");
  }

  void print(const Node& node) {
    write("  ");
    if (isNamed(node)) write("v{} = ", numberOf(node));
    write("{}", info(node.op).name);
    if (node.type != Type::Void) write(" {}", nameIn(kTypeNames, node.type));
    if (hasCond(node.op)) write(" {}", nameIn(kCondNames, node.cond));
    for (Node* input : node.inputs) printValue(input);
    if (node.rawPayload != 0 || node.op == Op::Parameter) write(" #{}", node.rawPayload);
    if (node.has(kReads | kWrites) || node.op == Op::NewArray || node.op == Op::Box) printAccess(node.access);
    if (node.stackBytes != 0) write(" stack={}+{}", node.stackOffset, node.stackBytes);
    if (node.refType.klass != nullptr) write(" class={}", graph_.classes.nameOf(node.refType.klass));
    if (node.refType.exact) write(" exact");
    if (node.refType.nonNull) write(" nonnull");
    if (node.op == Op::Guard || node.op == Op::Trap) write(" trap={}@{}", nameOf(node.trap.reason), node.trap.bci);
    if (node.onException != OnException::Unwind) write(" {}", nameIn(kOnExceptionNames, node.onException));
    for (uint32_t successor : node.table) write(" case={}", successor);
    for (const FrameState* state = node.state; state != nullptr; state = state->caller) {
      printState(*state);
      if (numbers_.empty()) break;
    }
    if (node.isTerminator()) printSuccessors(*node.block);
    write("\n");
  }

  void printSuccessors(const Block& block) {
    if (!block.successors.empty()) write(" ->");
    for (size_t i = 0; i < block.successors.size(); i++) {
      write(" b{}", block.successors[i]->id);
      if (block.successors.size() > 1) write("={:.3g}", block.probabilities[i]);
    }
  }

  const Graph& graph_;
  std::vector<int> numbers_;
  int virtualCount_ = 0;
  std::string text_;
};

}  // namespace

std::string headingOf(const Block& block) {
  if (block.predecessors.size() < 2) return fmt::format("b{}:", block.id);
  std::string text = fmt::format("b{}(", block.id);
  for (const Block* predecessor : block.predecessors) text += fmt::format(" b{}", predecessor->id);
  return text + " ):";
}

std::string toText(const Graph& graph) { return Printer(graph, true).run(); }

std::string lineOf(const Graph& graph, const Node& node) { return Printer(graph, false).lineOf(node); }

}  // namespace moka::jit
