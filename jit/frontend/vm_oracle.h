// Answers the compiler's questions about classes and constants from the running VM. It also records the assumptions
// that its answers depend on, and keeps constant objects in root slots.
#pragma once

#include <unordered_map>
#include <vector>

#include "jit/frontend/argument_summaries.h"
#include "jit/ir/class_oracle.h"
#include "jit/ir/ops.h"
#include "runtime/code/assumptions.h"
#include "runtime/code/code_references.h"

namespace moka::jit {

class VmOracle final : public ClassOracle {
 public:
  explicit VmOracle(Thread& self) : self_(self) {}

  // The driver clears these for a method that has been recompiled too often. Without `prunes`, rare paths are no longer
  // left out. Without `speculates`, every speculation counts as having failed.
  bool prunes = true;
  bool speculates = true;
  bool expectsExceptions = false;  // Compile the handlers of every call, whether or not it has thrown.
  std::vector<Assumption> assumptions;

  bool isSubtype(Class* sub, Class* super) override { return sub->isSubtypeOf(super); }
  bool involvesInterface(Class* klass) override;
  bool isFinal(Class* klass) override;
  bool isLinked(Class* klass) override { return klass->isLinked(); }
  Class* commonSuperclass(Class* a, Class* b) override;
  Class* elementClass(Class* klass) override;
  int64_t plainSizeOf(Class* klass, int32_t length) override;
  bool hasField(Class* klass, Alias field) override { return klass->isSubtypeOf(fieldOf(field).holder); }
  bool isFinalField(Alias field) override { return isTrustedFinal(fieldOf(field)); }
  ArgumentUse useOfArgument(const Node& call, const LentObject& object) override;
  Node* foldLoad(Graph& graph, const Node& load) override;
  bool hasFailed(const Trap& speculation) override;
  int64_t instanceSizeOf(Class* klass) override { return klass->instanceSize; }
  int32_t displayOffsetOf(Class* klass) override { return klass->displayOffset; }
  const void* addressOf(SlowPath path) override;
  std::string nameOf(Class* klass) override { return klass->externalName(); }
  std::string nameOf(Method* method) override { return method->shortName(); }
  std::string nameOfField(Alias field) override;
  int lineOf(Method* method, int bci) override { return method->lineAt(bci); }

  // The access to a field. Each field gets an alias class of its own when it is first used.
  Access accessTo(Field* field);
  // What is known of a value that is declared with this type. An interface type says nothing, because the verifier does
  // not check it.
  RefType declaredType(Class* klass);
  RefType declaredType(Class* declaredIn, std::string_view descriptor);
  // Whether nothing changes the field once its constructor or class initialiser has set it, not even reflection.
  static bool isTrustedFinal(const Field& field);

  // These convert between objects and constant nodes, and need a Running thread. One object is always the same node.
  // constantIn() uses a root slot that outlives the code, and constantFor() makes one if necessary.
  Node* constantIn(Graph& graph, Object** permanentSlot);
  Node* constantFor(Graph& graph, Object* object);
  static Object* objectOf(const Node* constant);

  // Frees the root slots made here that neither the graph nor an assumption names.
  void releaseUnusedRoots(Graph& graph);

 private:
  struct Constant {
    Object** slot;
    bool isOwned;
    bool hasStableElements = false;
  };

  Field& fieldOf(Alias alias) const { return *fields_[alias - kAliasFirstField]; }
  Constant* find(const Object* object);
  Node* read(Graph& graph, Object* holder, int64_t offset, MemoryType type, bool unlessDefault);
  Node* foldField(Graph& graph, Node* holder, Field& field);
  Node* foldElement(Graph& graph, Object* array, const Node& load);
  Node* foldCallSiteTarget(Graph& graph, Node* callSite);
  void markStable(Node* value);

  Thread& self_;
  ArgumentSummaries summaries_{self_};
  std::vector<Constant> constants_;
  std::vector<Field*> fields_;  // By alias class, from kAliasFirstField on.
  std::unordered_map<Field*, Alias> aliases_;
};

}  // namespace moka::jit
