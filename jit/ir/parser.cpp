#include "jit/ir/parser.h"

#include <algorithm>
#include <map>
#include <sstream>

#include "jit/ir/cfg.h"
#include "jit/ir/printer.h"

namespace moka::jit {
namespace {

template <typename Enum>
bool lookUp(std::span<const char* const> names, const std::string& word, Enum& result) {
  auto found = std::ranges::find(names, word);
  if (found != names.end()) result = static_cast<Enum>(found - names.begin());
  return found != names.end();
}

int64_t numberAfter(const std::string& word, size_t position) { return std::atoll(word.c_str() + position + 1); }

class Parser {
 public:
  Parser(Graph& graph, Class* (*classNamed)(std::string_view)) : graph_(graph), classNamed_(classNamed) {}

  std::string run(std::string_view text) {
    std::istringstream lines{std::string(text)};
    for (std::string line; std::getline(lines, line);) {
      words_ = std::istringstream(line);
      if (std::string word; words_ >> word && !parseLine(word)) return "cannot read: " + line;
    }
    for (auto& [name, node] : values_) {
      if (node->block == nullptr) return name + " is not defined";
    }
    if (graph_.blocks.empty()) return "there is no block";
    for (Block* block : graph_.blocks) {
      for (Block* successor : block->successors) {
        if (successor->predecessors.empty()) successor->predecessors.push_back(block);
      }
    }
    orderBlocks(graph_);
    return {};
  }

 private:
  Block* blockNamed(const std::string& word) {
    Block*& block = blocks_[numberAfter(word, 0)];
    return block != nullptr ? block : block = graph_.newBlock();
  }

  Node* valueNamed(const std::string& word) {
    if (word == "null") return graph_.null();
    if (word == "thread") return graph_.thread();
    if (word.starts_with("virtual:")) {
      Node*& identity = virtuals_[word];
      return identity != nullptr ? identity : identity = graph_.newNode(Op::Virtual, Type::Ref);
    }
    if (Type type; word.size() > 4 && word[3] == ':' && lookUp(kTypeNames, word.substr(0, 3), type)) {
      double real = std::atof(word.c_str() + 4);
      if (isFloat(type)) return type == Type::F32 ? graph_.f32(static_cast<float>(real)) : graph_.f64(real);
      return graph_.constant(type, numberAfter(word, 3));
    }
    if (word.size() < 2 || word[0] != 'v' || std::isdigit(word[1]) == 0) return nullptr;
    Node*& node = values_[word];
    return node != nullptr ? node : node = graph_.newNode(Op::Phi, Type::Void);
  }

  bool parseLine(std::string word) {
    if (word[0] == 'b') {
      block_ = blockNamed(word);
      while (words_ >> word && word[0] == 'b') block_->predecessors.push_back(blockNamed(word));
      return true;
    }
    Node* node = word[0] == 'v' ? valueNamed(word) : graph_.newNode(Op::Phi, Type::Void);
    if (word[0] == 'v') words_ >> word >> word;
    auto op = std::ranges::find(kOpInfo, word, &OpInfo::name);
    if (node == nullptr || block_ == nullptr || op == std::end(kOpInfo)) return false;
    node->op = static_cast<Op>(op - kOpInfo);
    node->block = block_;
    (node->op == Op::Phi ? block_->phis : block_->nodes).push_back(node);
    while (words_ >> word) {
      if (!parseWord(*node, word)) return false;
    }
    if (node->op == Op::Parameter) graph_.parameterTypes.push_back(node->type);
    if (node->op == Op::Return && !node->inputs.empty()) graph_.returnType = node->input(0)->type;
    return true;
  }

  bool parseWord(Node& node, const std::string& word) {
    if (lookUp(kTypeNames, word, node.type) || lookUp(kCondNames, word, node.cond) ||
        lookUp(kOrderingNames, word, node.access.ordering) || lookUp(kOnExceptionNames, word, node.onException)) {
      return true;
    }
    size_t equals = word.find('=');
    if (equals != std::string::npos) return parseAttribute(node, word.substr(0, equals), word.substr(equals + 1));
    if (Node* value = valueNamed(word)) {
      node.inputs.push_back(value);
    } else if (word[0] == '#') {
      node.bits = numberAfter(word, 0);
    } else if (word == "exact" || word == "nonnull") {
      (word == "exact" ? node.refType.exact : node.refType.nonNull) = true;
    } else if (word == "[") {
      FrameState** last = &node.state;
      while (*last != nullptr) last = &(*last)->caller;
      *last = parseState();
    } else if (word == "->") {
      for (std::string name; words_ >> name;) {
        block_->successors.push_back(blockNamed(name));
        size_t share = name.find('=');
        block_->probabilities.push_back(share == std::string::npos ? 1 : std::strtof(&name[share + 1], nullptr));
      }
    } else {
      return false;
    }
    return true;
  }

  bool parseAttribute(Node& node, const std::string& key, const std::string& value) {
    size_t split = std::min(value.find_first_of("+-@"), value.size());
    if (key == "mem") {
      node.access.offset = std::atoi(value.c_str() + split);
      return lookUp(kMemoryTypeNames, value.substr(0, split), node.access.type);
    }
    if (key == "trap" && split < value.size()) {
      node.trap.bci = static_cast<int32_t>(numberAfter(value, split));
      return lookUp(kTrapReasonNames, value.substr(0, split), node.trap.reason);
    }
    if (key == "stack" && split < value.size()) {
      node.stackOffset = std::atoi(value.c_str());
      node.stackBytes = numberAfter(value, split);
      return true;
    }
    if (key == "class") return (node.refType.klass = classNamed_(value)) != nullptr;
    if (key == "scale") node.access.scale = std::atoi(value.c_str());
    if (key == "alias") node.access.alias = std::atoi(value.c_str());
    return key == "scale" || key == "alias";
  }

  VirtualObject parseVirtual() {
    std::string word;
    words_ >> word;
    Node* identity = valueNamed(word);
    std::vector<Node*> values;
    std::vector<Access> fields;
    while (identity != nullptr && words_ >> word && word != "}") {
      if (Node* value = valueNamed(word)) {
        values.push_back(value);
      } else if (parseWord(*identity, word) && word.starts_with("mem=")) {
        fields.push_back(identity->access);
      }
    }
    return {identity, graph_.copyArray(values), graph_.copyArray(fields)};
  }

  FrameState* parseState() {
    std::string place;
    words_ >> place;
    std::vector<Node*> values;
    std::vector<size_t> ends;
    std::vector<VirtualObject> objects;
    uint16_t elidedLocks = 0;
    for (std::string word; words_ >> word && word != "]";) {
      if (word == "|") {
        ends.push_back(values.size());
      } else if (word == "{") {
        objects.push_back(parseVirtual());
      } else if (word.starts_with("elided=")) {
        elidedLocks = numberAfter(word, word.find('='));
      } else {
        values.push_back(valueNamed(word));
      }
    }
    ends.resize(2, values.size());
    FrameState* state = graph_.newState(values.size());
    std::ranges::copy(values, state->values.begin());
    state->virtualObjects = graph_.copyArray(objects);
    state->elidedLocks = elidedLocks;
    state->localCount = ends[0];
    state->stackCount = ends[1] - ends[0];
    state->afterCall = place.find('^') != std::string::npos;
    state->bci = static_cast<int32_t>(numberAfter(place, place.find_first_of("@^")));
    return state;
  }

  Graph& graph_;
  Class* (*classNamed_)(std::string_view);
  std::istringstream words_;
  std::map<int64_t, Block*> blocks_;
  std::map<std::string, Node*> values_;
  std::map<std::string, Node*> virtuals_;
  Block* block_ = nullptr;
};

}  // namespace

std::string parseText(Graph& graph, std::string_view text, Class* (*classNamed)(std::string_view)) {
  return Parser(graph, classNamed).run(text);
}

}  // namespace moka::jit
