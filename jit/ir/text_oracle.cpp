#include "jit/ir/text_oracle.h"

#include <fmt/core.h>

#include "jit/ir/graph.h"

namespace moka::jit {
namespace {

constexpr int32_t kAlignedLength = 8;  // An array of this length needs no padding.

std::string declarationOf(ClassOracle& oracle, Class* klass, const std::set<Class*>& others) {
  int64_t size = oracle.plainSizeOf(klass, 0);
  int64_t elementSize = (oracle.plainSizeOf(klass, kAlignedLength) - size) / kAlignedLength;
  std::string text =
      fmt::format("class {} address={} size={}", oracle.nameOf(klass), reinterpret_cast<uintptr_t>(klass), size);
  if (elementSize != 0) text += fmt::format(" element-size={}", elementSize);
  if (oracle.isFinal(klass)) text += " final";
  if (oracle.involvesInterface(klass)) text += " interface";
  for (Class* other : others) {
    if (other != klass && oracle.isSubtype(klass, other)) text += " extends=" + oracle.nameOf(other);
  }
  return text + "\n";
}

}  // namespace

Class* TextOracle::classNamed(std::string_view name) {
  for (const auto& [klass, facts] : classes) {
    if (facts.name == name) return klass;
  }
  auto* klass = reinterpret_cast<Class*>(nextAddress_++);
  classes[klass].name = name;
  return klass;
}

Method* TextOracle::methodNamed(std::string_view name) {
  for (const auto& [method, known] : methods_) {
    if (known == name) return method;
  }
  return methods_.emplace(reinterpret_cast<Method*>(nextAddress_++), name).first->first;
}

const TextOracle::ClassFacts& TextOracle::factsOf(Class* klass) {
  auto [entry, isNew] = classes.try_emplace(klass);
  if (isNew) entry->second.name = std::to_string(reinterpret_cast<uintptr_t>(klass));
  return entry->second;
}

bool TextOracle::isSubtype(Class* sub, Class* super) {
  return sub == super || factsOf(sub).supertypes.contains(factsOf(super).name);
}

Class* TextOracle::commonSuperclass(Class* a, Class* b) { return isSubtype(a, b) ? b : isSubtype(b, a) ? a : nullptr; }

int64_t TextOracle::plainSizeOf(Class* klass, int32_t length) {
  const ClassFacts& facts = factsOf(klass);
  return (facts.size + facts.elementSize * length + 7) / 8 * 8;
}

// Each ancestor has the next entry of a display that begins at a made-up offset.
int32_t TextOracle::displayOffsetOf(Class* klass) {
  constexpr int32_t kDisplayOffset = 100;
  const ClassFacts& facts = factsOf(klass);
  return facts.isInterface ? 0 : kDisplayOffset + static_cast<int32_t>(sizeof(uint32_t) * facts.supertypes.size());
}

ArgumentUse TextOracle::useOfArgument(const Node& call, const LentObject& /*object*/) {
  const Node* callee = call.input(0);
  return callee->has(kFloating) && borrowers.contains(reinterpret_cast<Method*>(callee->rawPayload))
             ? ArgumentUse::Borrowed
             : ArgumentUse::Kept;
}

std::string TextOracle::nameOf(Method* method) {
  auto known = methods_.find(method);
  return known != methods_.end() ? known->second : fmt::format("method {}", reinterpret_cast<uintptr_t>(method));
}

std::string declarationsFor(const Graph& graph) {
  std::set<Class*> classes;
  std::set<Alias> fields;
  for (const Block* block : graph.blocks) {
    for (const auto* list : {&block->phis, &block->nodes}) {
      for (const Node* node : *list) {
        if (node->refType.klass != nullptr) classes.insert(node->refType.klass);
        if (node->access.alias >= kAliasFirstField) fields.insert(node->access.alias);
      }
    }
  }
  std::string text;
  for (Class* klass : classes) text += declarationOf(graph.classes, klass, classes);
  for (Alias field : fields) {
    text += fmt::format("field {}{} ; {}\n", field, graph.classes.isFinalField(field) ? " final" : "",
                        graph.classes.nameOfField(field));
  }
  return text;
}

}  // namespace moka::jit
