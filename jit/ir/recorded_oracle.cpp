#include "jit/ir/recorded_oracle.h"

#include <algorithm>
#include <sstream>

#include "jit/ir/trace.h"

namespace moka::jit {
namespace {

template <typename Value>
std::string textOf(Value value) {
  if constexpr (std::is_same_v<Value, std::string>) {
    return value;
  } else {
    return std::to_string((int64_t)value);
  }
}

template <typename Value>
Value valueIn(const std::string& text) {
  if constexpr (std::is_same_v<Value, std::string>) {
    return text;
  } else {
    return (Value)std::stoll(text);
  }
}

// Only what an oracle can tell from a node: whether it is a constant, and which.
std::string describe(const Node* node) {
  if (node == nullptr || !node->has(kFloating)) return "-1 0 0 0 ";
  return textOf(node->op) + " " + textOf(node->type) + " " + textOf(node->rawPayload) + " " +
         textOf(node->refType.klass) + " ";
}

// Makes the constants that the text describes, and returns the last.
Node* remake(Graph& graph, const std::string& text) {
  std::istringstream in(text);
  Node* node = nullptr;
  for (int64_t op = 0, type = 0, payload = 0, address = 0; in >> op >> type >> payload >> address;) {
    auto* klass = reinterpret_cast<Class*>(address);
    switch (static_cast<Op>(op)) {
      case Op::Const: node = graph.constant(static_cast<Type>(type), payload); break;
      case Op::Object: node = graph.object(payload, klass); break;
      case Op::Address:
        node = klass != nullptr ? graph.address(klass) : graph.address(reinterpret_cast<const void*>(payload));
        break;
      default: node = nullptr;
    }
  }
  return node;
}

}  // namespace

template <typename Answer, typename Ask>
Answer RecordedOracle::answer(Answer guess, Ask ask, std::string_view topic, auto... subjects) {
  if (live_ != nullptr && !isRecording) return ask();
  std::string question = (std::string(topic) + ... + (" " + textOf(subjects)));
  size_t earlier = timesAsked_[question]++;
  if (live_ != nullptr) {
    Answer given = ask();
    std::vector<std::string>& all = answers[question];
    if (all.empty() || all.back() != textOf(given)) {
      all.resize(earlier, all.empty() ? "" : all.back());
      all.push_back(textOf(given));
    }
    return given;
  }
  auto known = answers.find(question);
  if (known != answers.end()) return valueIn<Answer>(known->second.at(std::min(earlier, known->second.size() - 1)));
  guesses++;
  return guess;
}

// A replay can print any class that it is told of.
Class* RecordedOracle::named(Class* klass) {
  if (isRecording && klass != nullptr) nameOf(klass);
  return klass;
}

// clang-format off
#define MOKA_ANSWER(guess, question, ...) answer(guess, [&] { return live_->question(__VA_ARGS__); }, #question, __VA_ARGS__)

bool RecordedOracle::isSubtype(Class* sub, Class* super) { return MOKA_ANSWER(sub == super, isSubtype, sub, super); }
bool RecordedOracle::involvesInterface(Class* klass) { return MOKA_ANSWER(true, involvesInterface, klass); }
bool RecordedOracle::isFinal(Class* klass) { return MOKA_ANSWER(false, isFinal, klass); }
bool RecordedOracle::isLinked(Class* klass) { return MOKA_ANSWER(false, isLinked, klass); }
Class* RecordedOracle::commonSuperclass(Class* a, Class* b) { return named(MOKA_ANSWER((Class*)nullptr, commonSuperclass, a, b)); }
Class* RecordedOracle::elementClass(Class* klass) { return named(MOKA_ANSWER((Class*)nullptr, elementClass, klass)); }
int64_t RecordedOracle::plainSizeOf(Class* klass, int32_t length) { return MOKA_ANSWER(int64_t{0}, plainSizeOf, klass, length); }
bool RecordedOracle::hasField(Class* klass, Alias field) { return MOKA_ANSWER(true, hasField, klass, field); }
bool RecordedOracle::isFinalField(Alias field) { return MOKA_ANSWER(false, isFinalField, field); }
int64_t RecordedOracle::instanceSizeOf(Class* klass) { return MOKA_ANSWER(int64_t{16}, instanceSizeOf, klass); }
int32_t RecordedOracle::displayOffsetOf(Class* klass) { return MOKA_ANSWER(0, displayOffsetOf, klass); }
const void* RecordedOracle::addressOf(SlowPath path) { return MOKA_ANSWER((const void*)(1 + uintptr_t(path)), addressOf, path); }
std::string RecordedOracle::nameOf(Class* klass) { return MOKA_ANSWER(textOf(klass), nameOf, klass); }
std::string RecordedOracle::nameOf(Method* method) { return MOKA_ANSWER(textOf(method), nameOf, method); }
std::string RecordedOracle::nameOfField(Alias field) { return MOKA_ANSWER(textOf(field), nameOfField, field); }
int RecordedOracle::lineOf(Method* method, int bci) { return MOKA_ANSWER(-1, lineOf, method, bci); }
// clang-format on

bool RecordedOracle::hasFailed(const Trap& speculation) {
  auto ask = [&] { return live_->hasFailed(speculation); };
  return answer(true, ask, "hasFailed", speculation.method, speculation.bci, speculation.reason);
}

ArgumentUse RecordedOracle::useOfArgument(const Node& call, const LentObject& object) {
  auto ask = [&] { return live_->useOfArgument(call, object); };
  return answer(ArgumentUse::Kept, ask, "useOfArgument", describe(call.input(0)), call.state->method, call.state->bci,
                object.argument, object.klass, object.contentClass, object.field);
}

// The answer also lists the constants that were made on the way, since the order of nodes can decide between equals.
Node* RecordedOracle::foldLoad(Graph& graph, const Node& load) {
  if (live_ != nullptr && !isRecording) return live_->foldLoad(graph, load);
  Node* base = unrefined(load.input(0));
  auto ask = [&] {
    uint32_t count = graph.nodeCount();
    Node* folded = live_->foldLoad(graph, load);
    std::string text;
    for (const Node* made : std::span(graph.trace->nodes).subspan(count)) text += describe(made);
    if (folded != nullptr) named(folded->refType.klass);
    return text + describe(folded);
  };
  if (!base->has(kFloating)) return nullptr;
  const Access& access = load.access;
  return remake(graph, answer(std::string(), ask, "foldLoad", describe(base), describe(unrefined(load.input(1))),
                              load.type, access.type, access.offset, access.scale, access.alias));
}

}  // namespace moka::jit
