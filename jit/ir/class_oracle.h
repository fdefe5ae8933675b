// The questions that passes may ask about classes, fields and methods. Passes never read the VM directly, so they also
// run without one: VmOracle answers from the running VM, and TextOracle from declarations in IR text.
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
  Class* klass = nullptr;  // Unless null, it is an instance of this class. nullptr if no class is known.
  bool exact = false;      // Its class is `klass` itself.
  bool nonNull = false;

  bool operator==(const RefType&) const = default;
};

// What a method may do with an object that it is passed: only use it during the call, also return it, or keep it where
// it outlives the call.
enum class ArgumentUse : uint8_t { Borrowed, Returned, Kept };

// An argument of a call, for the question what the callee does with it.
struct LentObject {
  size_t argument;  // The receiver is 0.
  Class* klass;     // Its exact class.
  // If set, the question is not about the argument itself, but about an object of exactly this class in one of its
  // fields.
  Class* contentClass = nullptr;
  Alias field = kAliasAny;
};

class ClassOracle {
 public:
  virtual ~ClassOracle() = default;

  virtual bool isSubtype(Class* sub, Class* super) = 0;
  // Whether the class is an interface or an array of interfaces. Unrelated classes may both have such a type.
  virtual bool involvesInterface(Class* klass) = 0;
  // Whether the class can never have a subtype.
  virtual bool isFinal(Class* klass) = 0;
  // Whether the class is linked. Before that its dispatch tables are empty, so a load of an object's class must not be
  // folded to the constant: a table entry could then be read too early.
  virtual bool isLinked(Class* /*klass*/) { return true; }
  // The nearest superclass of both, or nullptr if that is Object or is not known.
  virtual Class* commonSuperclass(Class* a, Class* b) = 0;
  // The class of an array's elements; nullptr unless they are references.
  virtual Class* elementClass(Class* klass) = 0;

  // The size of an instance, or of an array with this length. 0 if the collector treats the class specially.
  virtual int64_t plainSizeOf(Class* klass, int32_t length) = 0;
  // Whether instances of the class have the field with this alias class.
  virtual bool hasField(Class* klass, Alias field) = 0;
  // Whether nothing changes the field after its constructor, not even reflection.
  virtual bool isFinalField(Alias field) = 0;
  // What any method that the Call can reach may do with the object.
  virtual ArgumentUse useOfArgument(const Node& call, const LentObject& object) = 0;

  // The constant that a Load must yield, or nullptr.
  virtual Node* foldLoad(Graph& graph, const Node& load) = 0;
  // Whether this speculation has trapped before, and so must not be made again.
  virtual bool hasFailed(const Trap& speculation) = 0;

  // The size of an instance in bytes. This and the next two are for lowering.
  virtual int64_t instanceSizeOf(Class* klass) = 0;
  // The offset in a Class at which every subtype of `klass` lists it. 0 if they list it in their hash tables instead.
  virtual int32_t displayOffsetOf(Class* klass) = 0;
  virtual const void* addressOf(SlowPath path) = 0;

  virtual std::string nameOf(Class* klass) = 0;
  virtual std::string nameOf(Method* method) = 0;
  virtual std::string nameOfField(Alias field) = 0;
  virtual int lineOf(Method* method, int bci) = 0;
};

}  // namespace moka::jit
