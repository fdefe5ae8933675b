#include "jit/aot/object_graph.h"

#include <cstring>

#include "runtime/base/problem.h"
#include "runtime/heap/allocation.h"
#include "runtime/heap/strings.h"
#include "runtime/link/initialization.h"
#include "runtime/link/loader.h"
#include "runtime/object/heap.h"
#include "runtime/object/well_known.h"
#include "runtime/thread/thread.h"

namespace moka::jit::aot {
namespace {

using Kind = SavedGraph::Node::Kind;

uint32_t hashBitsOf(Object* object) { return mark::isBiased(object->mark) ? 0 : object->mark >> mark::kHashShift; }

// The bytes of an instance's fields, or of an array's elements.
std::span<uint8_t> bodyOf(Object* object) {
  Class* klass = object->klass();
  if (klass->isArray()) return {object->elements<uint8_t>(), size_t{1} * object->length() << klass->elementShift};
  return {&object->at<uint8_t>(Object::kHeaderSize), klass->instanceSize - size_t{Object::kHeaderSize}};
}

void forEachReferenceOffset(Object* object, auto visit) {
  if (object->klass()->kind == ClassKind::ReferenceArray) {
    for (int32_t i = 0; i < object->length(); i++) visit(heap::elementOffset(i));
    return;
  }
  for (ReferenceRun run : object->klass()->references) {
    for (int64_t i = 0; i < run.count; i++) visit(run.offset + i * heap::referenceSize());
  }
}

class GraphReader {
 public:
  GraphReader(Thread& self, const SavedGraph& graph)
      : self_(self), graph_(graph), strings_(graph.strings.data(), graph.strings.size()) {}

  Checked<RestoredGraph> read() {
    for (SavedGraph::Type type : graph_.types) classes_.push_back(MOKA_TRY(load(type)));
    restored_.objects = MOKA_TRY(quietly(newArray(self_, classes.ObjectArray, std::ssize(graph_.nodes))));
    for (int32_t i = 0; i < std::ssize(graph_.nodes); i++) {
      HandleScope scope(self_);
      Handle object = MOKA_TRY(quietly(make(graph_.nodes[i])));
      MOKA_TRY(giveHash(object.get(), graph_.nodes[i].hashBits));
      heap::storeElement(restored_.objects.get(), i, object.get());
    }
    fill();
    return restored_;
  }

 private:
  template <typename T>
  Checked<T> quietly(Result<T> result) {
    if (result && result.value()) return result.value();
    self_.pendingException = nullptr;
    return Problem{"one of its classes or objects cannot be made"};
  }

  Checked<Class*> load(SavedGraph::Type type) {
    Class* klass = MOKA_TRY(quietly(findClass(self_, Loader::boot(), graph_.textOf(type.name))));
    if (fingerprintOf(klass) != type.fingerprint) return problem("{} has changed", klass->externalName());
    return klass;
  }

  Result<Handle> make(SavedGraph::Node node) {
    Class* klass = classes_[node.type];
    switch (node.kind) {
      case Kind::Instance:
        if (!klass->isInitialized() && std::ranges::count(restored_.instantiated, klass) == 0) {
          MOKA_TRY(ensureLinked(self_, klass));
          restored_.instantiated.push_back(klass);
        }
        return newInstance(self_, klass);
      case Kind::Array: return newArray(self_, klass, static_cast<int32_t>(node.number));
      case Kind::String: return newString(self_, takeString(node.number));
      case Kind::InternedString: return internString(self_, takeString(node.number));
      case Kind::Mirror: return klass->mirror();
      case Kind::Constant:
        MOKA_TRY(ensureInitialized(self_, klass));
        return self_.handle(heap::load(klass->mirror().get(), klass->fields[node.number].offset));
    }
    MOKA_UNREACHABLE();
  }

  std::string_view takeString(size_t length) {
    return std::exchange(strings_, strings_.substr(length)).substr(0, length);
  }

  static Checked<> giveHash(Object* object, uint32_t bits) {
    if (bits == 0) return {};
    uint32_t word = object->mark;
    if (word >> mark::kHashShift == 0) object->mark.compare_exchange_strong(word, word | bits << mark::kHashShift);
    if (hashBitsOf(object) != bits) return problem("a {} has another hash", object->klass()->externalName());
    return {};
  }

  void fill() {
    NoSafepointScope still;
    const uint8_t* body = graph_.bodies.data();
    const Index* reference = graph_.references.data();
    for (Index i = 0; i < graph_.nodes.size(); i++) {
      if (graph_.nodes[i].kind > Kind::Array) continue;
      Object* object = restored_.at(i);
      if (object->klass()->kind != ClassKind::ReferenceArray) {
        std::span<uint8_t> bytes = bodyOf(object);
        std::memcpy(bytes.data(), body, bytes.size());
        body += bytes.size();
      }
      forEachReferenceOffset(object, [&](int64_t offset) {
        if (Index target = *reference++; target != kNone) heap::store(object, offset, restored_.at(target));
      });
    }
  }

  Thread& self_;
  const SavedGraph& graph_;
  std::string_view strings_;
  std::vector<Class*> classes_;
  RestoredGraph restored_;
};

}  // namespace

SavedGraph::Text SavedGraph::addText(std::string_view added) {
  Text part{static_cast<uint32_t>(text.size()), static_cast<uint32_t>(added.size())};
  text.insert(text.end(), added.begin(), added.end());
  return part;
}

// Strings and mirrors are found again by other means, which need no class to be initialised.
GraphWriter::GraphWriter(const NoSafepointScope& still, SavedGraph& graph, Rules rules)
    : graph_(graph), rules_(std::move(rules)) {
  for (Class* klass : ClassGroup::allClasses(still)) {
    if (!klass->loader->isBoot() || klass->isHidden || !klass->isInitialized() || rules_.needsGraph(*klass)) continue;
    for (const Field& field : klass->fields) {
      if (!field.isStatic() || field.type != BasicType::Reference || !(field.isFinal() || field.isStable)) continue;
      Object* value = heap::load(klass->mirror().get(), field.offset);
      if (value != nullptr && value->klass() != classes.String && value->klass() != classes.Class)
        constants_.try_emplace(value, &field);
    }
  }
}

Checked<const GraphWriter::Type*> GraphWriter::typeOf(Class* klass) {
  auto [entry, isNew] = types_.try_emplace(klass);
  Type& type = entry->second;
  if (!isNew) return &type;
  if (!klass->loader->isBoot() || klass->isHidden || klass->isPrimitive())
    return problem("it refers to the class {}", klass->externalName());
  type.index = graph_.types.size();
  graph_.types.push_back({fingerprintOf(klass), graph_.addText(klass->name)});
  for (Class* holder = klass; holder != nullptr; holder = holder->super) {
    for (const Field& field : holder->fields) {
      if (!field.isStatic() && (field.isInjected || rules_.isLeftNull(field))) type.clearedFields.push_back(&field);
    }
  }
  return &type;
}

Checked<> GraphWriter::addClass(Class* klass) {
  MOKA_TRY(typeOf(klass));
  return {};
}

Index GraphWriter::indexOf(Object* object) {
  if (object == nullptr) return kNone;
  auto [entry, isNew] = indices_.try_emplace(object, objects_.size());
  if (isNew) objects_.push_back(object);
  return entry->second;
}

Checked<Index> GraphWriter::add(Object* root) {
  Index index = indexOf(root);
  while (graph_.nodes.size() < objects_.size()) {
    Object* object = objects_[graph_.nodes.size()];
    graph_.nodes.emplace_back(MOKA_TRY(write(object))).hashBits = hashBitsOf(object);
  }
  return index;
}

Checked<SavedGraph::Node> GraphWriter::write(Object* object) {
  using Node = SavedGraph::Node;
  if (auto constant = constants_.find(object); constant != constants_.end()) {
    Class* holder = constant->second->holder;
    return Node{Kind::Constant, MOKA_TRY(typeOf(holder))->index,
                static_cast<uint32_t>(constant->second - holder->fields.data())};
  }
  Class* klass = object->klass();
  if (klass == classes.Class) return Node{Kind::Mirror, MOKA_TRY(typeOf(classOfMirror(object)))->index};
  const Type& type = *MOKA_TRY(typeOf(klass));
  if (klass == classes.String) {
    std::string text = toUtf8(object);
    graph_.strings.insert(graph_.strings.end(), text.begin(), text.end());
    return Node{isInterned(object) ? Kind::InternedString : Kind::String, type.index,
                static_cast<uint32_t>(text.size())};
  }
  // The collector or the VM knows of these by more than their fields.
  if (klass->kind == ClassKind::Reference || klass->hasFinalizer || klass->isSubtypeOf(classes.Thread))
    return problem("it holds a {}", klass->externalName());
  writeInstance(object, type);
  if (klass->isArray()) return Node{Kind::Array, type.index, static_cast<uint32_t>(object->length())};
  return Node{Kind::Instance, type.index};
}

void GraphWriter::writeInstance(Object* object, const Type& type) {
  bool hasBody = object->klass()->kind != ClassKind::ReferenceArray;
  size_t start = graph_.bodies.size();
  if (hasBody) std::ranges::copy(bodyOf(object), std::back_inserter(graph_.bodies));
  auto clear = [&](int64_t offset, size_t size) {
    std::memset(&graph_.bodies[start + offset - Object::kHeaderSize], 0, size);
  };
  for (const Field* field : type.clearedFields) clear(field->offset, heap::sizeOf(field->type));
  forEachReferenceOffset(object, [&](int64_t offset) {
    if (hasBody) clear(offset, heap::referenceSize());
    bool isCleared = std::ranges::count(type.clearedFields, offset, &Field::offset) != 0;
    graph_.references.push_back(isCleared ? kNone : indexOf(heap::load(object, offset)));
  });
}

Object* RestoredGraph::at(Index index) const { return heap::loadElement(objects.get(), static_cast<int32_t>(index)); }

Result<void> RestoredGraph::initializeClasses(Thread& self) const {
  for (Class* klass : instantiated) MOKA_TRY(ensureInitialized(self, klass));
  return {};
}

Checked<RestoredGraph> restore(Thread& self, const SavedGraph& graph) { return GraphReader(self, graph).read(); }

}  // namespace moka::jit::aot
