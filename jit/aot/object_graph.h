// Saves a graph of the JDK's objects, and makes it again in a later run. All its classes must be the boot loader's.
//
// An object that a constant field holds, such as an enum's, is not copied: the later run has its own, and code compares
// with that. Every object gets the identity hash that it had, because hash tables in the graph depend on it.
#pragma once

#include <functional>
#include <unordered_map>

#include "jit/aot/records.h"
#include "runtime/base/result.h"
#include "runtime/base/rules.h"

namespace moka::jit::aot {

struct SavedGraph {
  // A part of `text`.
  struct Text {
    uint32_t start = 0;
    uint32_t length = 0;
  };
  struct Type {
    Fingerprint fingerprint;
    Text name;
  };
  struct Node {
    enum class Kind : uint32_t {
      Instance,        // Of `type`.
      Array,           // Of `type`, with the length `number`.
      String,          // With the next `number` bytes of `strings`,
      InternedString,  // or the interned one with those.
      Mirror,          // Of `type`.
      Constant,        // The value of the static field of `type` whose index is `number`.
    };

    Kind kind;
    Index type = kNone;
    uint32_t number = 0;
    uint32_t hashBits = 0;
  };

  std::vector<char> text;
  std::vector<Type> types;
  std::vector<Node> nodes;
  // These three have the contents of the nodes, in their order.
  std::vector<char> strings;
  std::vector<uint8_t> bodies;    // Of instances and arrays of primitives, with zeros for the references.
  std::vector<Index> references;  // kNone is null.

  Text addText(std::string_view added);
  std::string_view textOf(Text part) const { return {text.data() + part.start, part.length}; }

  static auto members(auto& it) { return std::tie(it.text, it.types, it.nodes, it.strings, it.bodies, it.references); }
};

class GraphWriter {
 public:
  struct Rules {
    std::function<bool(const Field&)> isLeftNull;  // For an instance field.
    std::function<bool(const Class&)> needsGraph;  // In order to be initialised. Its constants are then copied.
  };

  GraphWriter(const NoSafepointScope& still, SavedGraph& graph, Rules rules);

  // Adds all that the object leads to, and returns its index. Fails if some of that cannot be saved.
  Checked<Index> add(Object* root);
  // Makes the graph depend on a class, though it may have no instance of it.
  Checked<> addClass(Class* klass);

 private:
  struct Type {
    Index index;
    std::vector<const Field*> clearedFields;
  };

  Checked<const Type*> typeOf(Class* klass);
  Index indexOf(Object* object);
  Checked<SavedGraph::Node> write(Object* object);
  void writeInstance(Object* object, const Type& type);

  SavedGraph& graph_;
  const Rules rules_;
  std::unordered_map<Object*, const Field*> constants_;
  std::unordered_map<Class*, Type> types_;
  std::unordered_map<Object*, Index> indices_;
  std::vector<Object*> objects_;
};

// A graph that has been made again. The classes of its instances may not be initialised yet, so Java code must not see
// it before initializeClasses().
struct RestoredGraph {
  Handle objects;  // An array, by the indices of the nodes.
  std::vector<Class*> instantiated;

  Object* at(Index index) const;
  Result<void> initializeClasses(Thread& self) const;
};

// Loads the classes, initialises those whose constants are needed, and makes the objects. Fails, with no exception
// pending, if the graph does not fit this run.
Checked<RestoredGraph> restore(Thread& self, const SavedGraph& graph);

}  // namespace moka::jit::aot
