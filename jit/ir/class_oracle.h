// The questions that passes may ask about classes. The running VM answers them, or a test does.
#pragma once

#include <cstdint>
#include <string>

#include "jit/ir/ops.h"
#include "jit/ir/slow_paths.h"
#include "jit/ir/trap.h"

namespace moka {
struct Class;
}

namespace moka::jit {

class Graph;
struct Node;

// What is known about a reference.
struct RefType {
  Class* klass = nullptr;  // A class that it is an instance of unless null; nullptr if none is known.
  bool exact = false;      // Its class is `klass` itself.
  bool nonNull = false;

  bool operator==(const RefType&) const = default;
};

// What a method may do with an argument.
enum class ArgumentUse : uint8_t { Borrowed, Returned, Kept };

class ClassOracle {
 public:
  virtual ~ClassOracle() = default;

  virtual bool isSubtype(Class* sub, Class* super) = 0;
  // An interface, or an array of them: a type that unrelated classes may share.
  virtual bool involvesInterface(Class* klass) = 0;
  // Whether the class can never have a subtype.
  virtual bool isFinal(Class* klass) = 0;
  // Until then its dispatch tables are empty, so code may reach them only through an instance.
  virtual bool isLinked(Class* /*klass*/) { return true; }
  // The nearest superclass of both, or nullptr if that says nothing.
  virtual Class* commonSuperclass(Class* a, Class* b) = 0;
  // The class of an array's elements; nullptr unless they are references.
  virtual Class* elementClass(Class* klass) = 0;

  // The size of an instance, or of an array with this length. 0 if the collector treats the class specially.
  virtual int64_t plainSizeOf(Class* klass, int32_t length) = 0;
  virtual bool hasField(Class* klass, Alias field) = 0;
  // Whether nothing changes the field after its constructor, not even reflection.
  virtual bool isFinalField(Alias field) = 0;
  // For an argument of exactly this class. The receiver is number 0.
  virtual ArgumentUse useOfArgument(Method* callee, size_t argument, Class* klass) = 0;

  // The constant that a Load must yield, or nullptr.
  virtual Node* foldLoad(Graph& graph, const Node& load) = 0;
  virtual bool hasFailed(const Trap& speculation) = 0;

  // For lowering.
  virtual int64_t instanceSizeOf(Class* klass) = 0;
  // Where each subtype's Class holds this class; 0 if that is in its hash table instead.
  virtual int32_t displayOffsetOf(Class* klass) = 0;
  virtual const void* addressOf(SlowPath path) = 0;

  virtual std::string nameOf(Class* klass) = 0;
  virtual std::string nameOf(Method* method) = 0;
  virtual std::string nameOfField(Alias field) = 0;
  virtual int lineOf(Method* method, int bci) = 0;
};

}  // namespace moka::jit
