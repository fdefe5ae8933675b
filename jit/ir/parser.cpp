#include "jit/ir/parser.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <sstream>

#include "jit/ir/cfg.h"
#include "jit/ir/printer.h"
#include "jit/ir/verifier.h"

namespace moka::jit {
namespace {

using std::string_view;

constexpr int64_t kMaxParameters = 256;
constexpr uint32_t kMaxClassSize = 1 << 30;
constexpr size_t kValuesBeforeFields = 2;  // A virtual object lists its presence and existing object first.

template <typename Enum>
bool lookUp(std::span<const char* const> names, string_view word, Enum& result) {
  auto found = std::ranges::find(names, word);
  if (found != names.end()) result = static_cast<Enum>(found - names.begin());
  return found != names.end();
}

template <typename Number>
bool readNumber(string_view text, Number& number) {
  if (text.starts_with('+')) text.remove_prefix(1);
  auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc() && end == text.end();
}

// The parts before and after the first separator.
std::pair<string_view, string_view> split(string_view word, char separator) {
  size_t at = std::min(word.find(separator), word.size());
  return {word.substr(0, at), word.substr(std::min(at + 1, word.size()))};
}

// Checks what orderBlocks() and the verifier take for granted, so that bad text cannot crash them.
Checked<> checkShape(const Block& block) {
  if (block.nodes.empty() || !block.terminator()->isTerminator())
    return Problem{"is not defined, or has no terminator"};
  for (const Node* node : block.nodes) {
    if (node->onException == OnException::Catch && block.successors.size() != 2)
      return Problem{"needs two successors to catch"};
    if (node->op == Op::Call && node->inputs.empty()) return Problem{"has a Call without a callee"};
    bool needsClass = node->op == Op::New || node->op == Op::Box || node->op == Op::InstanceOf;
    if (needsClass && node->refType.klass == nullptr)
      return Problem{fmt::format("has a {} without a class", info(node->op).name)};
  }
  for (const Node* phi : block.phis) {
    if (phi->inputs.size() != block.predecessors.size())
      return Problem{"has a Phi without one input for each predecessor"};
  }
  for (const Block* successor : block.successors) {
    if (std::ranges::count(successor->predecessors, &block) != 1)
      return Problem{"is not among its successor's predecessors"};
    if (std::ranges::count(block.successors, successor) != 1) return Problem{"has the same successor twice"};
  }
  for (const Block* predecessor : block.predecessors) {
    if (std::ranges::count(predecessor->successors, &block) != 1)
      return Problem{"lists a predecessor that does not lead to it"};
  }
  return {};
}

class TextParser {
 public:
  TextParser(Graph& graph, TextOracle& oracle) : graph_(graph), oracle_(oracle) {}

  Checked<> run(string_view text, int lineNumber) {
    std::istringstream lines{std::string(text)};
    for (std::string line; std::getline(lines, line); lineNumber++) {
      words_ = std::istringstream(line);
      if (next() && !parseLine()) {
        return Problem{
            fmt::format("line {}: {}", lineNumber, word_.empty() ? "ends too soon" : "cannot read '" + word_ + "'")};
      }
    }
    for (auto& [name, node] : values_) {
      if (node->block == nullptr) return Problem{name + " is not defined"};
    }
    if (graph_.blocks.empty()) return Problem{"there is no block"};
    for (Block* block : graph_.blocks) {
      for (Block* successor : block->successors) {
        if (successor->predecessors.empty()) successor->predecessors.push_back(block);
      }
    }
    if (!graph_.entry()->predecessors.empty()) return Problem{"the first block has a predecessor"};
    for (auto [number, block] : blocks_) {
      Checked<> shape = checkShape(*block);
      if (!shape) return Problem{fmt::format("b{} {}", number, shape.error().message)};
    }
    orderBlocks(graph_);
    return verify(graph_);
  }

 private:
  // Reads the line's next word into word_. Returns false at the end of the line or at a comment.
  bool next() {
    if (!(words_ >> word_) || word_[0] == ';') {
      word_.clear();
      words_.setstate(std::ios::failbit);
    }
    return !word_.empty();
  }

  Block* blockNamed(string_view word) {
    uint32_t number = 0;
    if (!word.starts_with('b') || !readNumber(word.substr(1), number)) return nullptr;
    Block*& block = blocks_[number];
    return block != nullptr ? block : block = graph_.newBlock();
  }

  Node* constantOf(Type type, string_view digits) {
    if (float value = 0; type == Type::F32 && readNumber(digits, value)) return graph_.f32(value);
    if (double value = 0; type == Type::F64 && readNumber(digits, value)) return graph_.f64(value);
    int64_t bits = 0;
    return isInteger(type) && readNumber(digits, bits) ? graph_.constant(type, bits) : nullptr;
  }

  // Returns the value that the word names, or nullptr. A value that is used before its definition gets a placeholder
  // node.
  Node* valueNamed(string_view word) {
    if (word == "null") return graph_.null();
    if (word == "thread") return graph_.thread();
    auto [kind, digits] = split(word, ':');
    if (Type type; lookUp(kTypeNames, kind, type)) return constantOf(type, digits);
    int64_t number = 0;
    if (kind == "address" && readNumber(digits, number)) return graph_.address(reinterpret_cast<void*>(number));
    if (kind == "object" && readNumber(digits, number)) return graph_.object(number, nullptr);
    if (kind == "virtual" && readNumber(digits, number)) {
      Node*& identity = virtuals_[number];
      return identity != nullptr ? identity : identity = graph_.newNode(Op::Virtual, Type::Ref);
    }
    if (!word.starts_with('v') || !readNumber(word.substr(1), number)) return nullptr;
    Node*& node = values_[std::string(word)];
    return node != nullptr ? node : node = graph_.newNode(Op::Phi, Type::Void);
  }

  // This and the other parse functions return false if the text is malformed, with the offending word in word_.
  bool parseLine() {
    if (word_ == "class") return parseClass();
    if (word_ == "field" || word_ == "method") return parseMember();
    return word_[0] == 'b' ? parseBlockHeading() : parseNode();
  }

  bool parseClass() {
    if (!next()) return false;
    TextOracle::ClassFacts facts;
    facts.name = word_;
    uint32_t address = 0;
    while (next()) {
      auto [key, value] = split(word_, '=');
      uint32_t bytes = 0;
      if (word_ == "final") {
        facts.isFinal = true;
      } else if (word_ == "interface") {
        facts.isInterface = true;
      } else if (key == "extends") {
        facts.supertypes.emplace(value);
      } else if (key == "size" && readNumber(value, bytes) && bytes <= kMaxClassSize) {
        facts.size = bytes;
      } else if (key == "element-size" && readNumber(value, bytes) && bytes <= kMaxClassSize) {
        facts.elementSize = bytes;
      } else if (key != "address" || !readNumber(value, address)) {
        return false;
      }
    }
    Class* klass = address != 0 ? reinterpret_cast<Class*>(uintptr_t{address}) : oracle_.classNamed(facts.name);
    oracle_.classes[klass] = std::move(facts);
    return true;
  }

  bool parseMember() {
    bool isField = word_ == "field";
    uint32_t number = 0;
    if (!next() || !readNumber(word_, number)) return false;
    if (!next()) return true;
    if (word_ != (isField ? "final" : "borrows")) return false;
    if (isField) oracle_.finalFields.insert(number);
    if (!isField) oracle_.borrowers.insert(reinterpret_cast<Method*>(uintptr_t{number}));
    return !next();
  }

  bool parseBlockHeading() {
    block_ = blockNamed(string_view(word_).substr(0, word_.size() - 1));
    if (block_ == nullptr || !block_->nodes.empty()) return false;
    if (word_.back() != '(') return word_.back() == ':' && parseWeight();
    while (next() && word_ != "):") {
      Block* predecessor = blockNamed(word_);
      if (predecessor == nullptr) return false;
      block_->predecessors.push_back(predecessor);
    }
    return word_ == "):" && parseWeight();
  }

  // Parses the optional `frequency=` and `cold` at the end of a block's heading.
  bool parseWeight() {
    while (next()) {
      auto [key, value] = split(word_, '=');
      if (word_ != "cold" && !(key == "frequency" && readNumber(value, block_->frequency))) return false;
      block_->isCold |= word_ == "cold";
      graph_.isWeighed = true;
    }
    return true;
  }

  bool parseNode() {
    bool isNamed = word_[0] == 'v';
    Node* node = isNamed ? valueNamed(word_) : graph_.newNode(Op::Phi, Type::Void);
    if (node == nullptr || node->block != nullptr || node->has(kFloating)) return false;
    if (isNamed && !(next() && word_ == "=" && next())) return false;
    const auto* op = std::ranges::find(kOpInfo, word_, &OpInfo::name);
    if (block_ == nullptr || op == std::end(kOpInfo)) return false;
    node->op = static_cast<Op>(op - kOpInfo);
    node->block = block_;
    (node->op == Op::Phi ? block_->phis : block_->nodes).push_back(node);
    std::vector<uint32_t> table;
    while (next()) {
      auto [key, value] = split(word_, '=');
      if (!(key == "case" ? readNumber(value, table.emplace_back()) : parseWord(*node))) return false;
    }
    node->table = graph_.copyArray(table);
    if (node->state != nullptr) node->trap.method = node->state->method;
    if (node->op == Op::Return && !node->inputs.empty()) graph_.returnType = node->input(0)->type;
    return node->op != Op::Parameter || addParameter(*node);
  }

  // Records a parameter's type. Unused parameters may be missing from the text, and are taken to be I32.
  bool addParameter(const Node& node) {
    if (node.rawPayload < 0 || node.rawPayload >= kMaxParameters) {
      word_ = fmt::format("#{}", node.rawPayload);
      return false;
    }
    graph_.parameterTypes.resize(std::max<size_t>(graph_.parameterTypes.size(), node.rawPayload + 1), Type::I32);
    graph_.parameterTypes[node.rawPayload] = node.type;
    return true;
  }

  bool parseWord(Node& node) {
    if (lookUp(kTypeNames, word_, node.type) || lookUp(kCondNames, word_, node.cond) ||
        lookUp(kOrderingNames, word_, node.access.ordering) || lookUp(kOnExceptionNames, word_, node.onException)) {
      return true;
    }
    if (word_.find('=') != std::string::npos) return parseAttribute(node);
    if (word_[0] == '#') return readNumber(string_view(word_).substr(1), node.rawPayload);
    if (word_ == "exact") return node.refType.exact = true;
    if (word_ == "nonnull") return node.refType.nonNull = true;
    if (word_ == "nocard") return node.access.skipsBarrier = true;
    if (word_ == "->") return parseSuccessors();
    if (word_ == "[") {
      FrameState** last = &node.state;
      while (*last != nullptr) last = &(*last)->caller;
      *last = parseState();
      return *last != nullptr;
    }
    Node* value = valueNamed(word_);
    node.inputs.push_back(value);
    return value != nullptr && value->op != Op::Virtual;
  }

  bool parseSuccessors() {
    while (next()) {
      auto [name, digits] = split(word_, '=');
      Block* successor = blockNamed(name);
      float share = 1;
      if (successor == nullptr || (!digits.empty() && !readNumber(digits, share))) return false;
      if (!std::isfinite(share) || share < 0) return false;
      block_->successors.push_back(successor);
      block_->probabilities.push_back(share);
    }
    return true;
  }

  bool parseAttribute(Node& node) {
    auto [key, value] = split(word_, '=');
    if (key == "mem") {
      size_t sign = std::min(value.find_first_of("+-"), value.size());
      return lookUp(kMemoryTypeNames, value.substr(0, sign), node.access.type) &&
             readNumber(value.substr(sign), node.access.offset);
    }
    if (key == "trap") {
      auto [reason, bci] = split(value, '@');
      return lookUp(kTrapReasonNames, reason, node.trap.reason) && readNumber(bci, node.trap.bci);
    }
    if (key == "stack") {
      auto [offset, bytes] = split(value, '+');
      return readNumber(offset, node.stackOffset) && readNumber(bytes, node.stackBytes);
    }
    if (key == "class") {
      if (value.empty() || value[0] == ';') return false;  // No declaration could have that name.
      node.refType.klass = oracle_.classNamed(value);
      return true;
    }
    if (key == "scale") return readNumber(value, node.access.scale) && std::has_single_bit(node.access.scale);
    return key == "alias" && readNumber(value, node.access.alias);
  }

  bool parseVirtual(VirtualObject& object) {
    object.identity = next() ? valueNamed(word_) : nullptr;
    if (object.identity == nullptr || object.identity->op != Op::Virtual) return false;
    std::vector<Node*> values;
    std::vector<Access> fields;
    while (next() && word_ != "}") {
      if (Node* value = valueNamed(word_)) {
        values.push_back(value);
        continue;
      }
      bool isField = word_.starts_with("mem=");
      if (!(isField || word_.starts_with("class=") || word_[0] == '#') || !parseWord(*object.identity)) return false;
      if (isField) fields.push_back(object.identity->access);
    }
    object.values = graph_.copyArray(values);
    object.fields = graph_.copyArray(fields);
    return word_ == "}" && values.size() == fields.size() + kValuesBeforeFields;
  }

  // Parses a state's `method@bci` or `method^bci`. The name may contain spaces, so words are joined until one ends in a
  // bci.
  bool parsePlace(FrameState& state) {
    for (std::string place; next(); place += ' ') {
      place += word_;
      size_t mark = place.find_last_of("@^");
      if (mark == std::string::npos || !readNumber(string_view(place).substr(mark + 1), state.bci)) continue;
      state.method = oracle_.methodNamed(place.substr(0, mark));
      state.afterCall = place[mark] == '^';
      return true;
    }
    return false;
  }

  FrameState* parseState() {
    FrameState* state = graph_.newState(0);
    if (!parsePlace(*state)) return nullptr;
    std::vector<Node*> values;
    std::vector<size_t> ends;
    std::vector<VirtualObject> objects;
    while (next() && word_ != "]") {
      if (word_ == "|") {
        ends.push_back(values.size());
      } else if (word_ == "{") {
        if (!parseVirtual(objects.emplace_back())) return nullptr;
      } else if (word_.starts_with("elided=")) {
        if (!readNumber(split(word_, '=').second, state->elidedLocks)) return nullptr;
      } else if (values.emplace_back(valueNamed(word_)) == nullptr && word_ != "_") {
        return nullptr;
      }
    }
    ends.resize(2, values.size());
    state->values = graph_.copyArray(values);
    state->virtualObjects = graph_.copyArray(objects);
    state->localCount = ends[0];
    state->stackCount = ends[1] - ends[0];
    return word_ == "]" && values.size() <= UINT16_MAX ? state : nullptr;
  }

  Graph& graph_;
  TextOracle& oracle_;
  std::istringstream words_;
  std::string word_;  // Empty at the end of the line.
  std::map<uint32_t, Block*> blocks_;
  std::map<std::string, Node*> values_;
  std::map<int64_t, Node*> virtuals_;
  Block* block_ = nullptr;
};

}  // namespace

Checked<> parseText(Graph& graph, string_view text, TextOracle& oracle, int firstLine) {
  return TextParser(graph, oracle).run(text, firstLine);
}

}  // namespace moka::jit
