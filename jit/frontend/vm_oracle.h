// Answers the compiler's questions about classes and constants from the running VM. It also records the facts and
// the assumptions that its answers depend on, and keeps constant objects in root slots.
#pragma once

#include <unordered_map>
#include <vector>

#include "jit/frontend/argument_summaries.h"
#include "jit/frontend/facts.h"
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
  bool expectsExceptions = false;        // Compile the handlers of every call, whether or not it has thrown.
  std::vector<uint32_t> unsteadyFields;  // The keys of fields whose values have differed between runs. None is folded.

  std::vector<Assumption> assumptions;
  Facts facts;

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

  // The first elements of the array in a field of a constant, which the caller knows never to change.
  std::vector<Node*> elementsOf(Graph& graph, Node* holder, const Field& field, Access element, int count);
  // The method that a constant MethodHandle or MemberName calls. Nullptr if that is not an ordinary method.
  Method* targetOf(Node* handleOrMember);
  std::vector<Object**> rootSlots() const;
  // Frees the root slots made here that neither the graph nor an assumption names.
  void releaseUnusedRoots(Graph& graph);

 private:
  struct Constant {
    Object** slot;
    bool isOwned;
    bool hasStableElements = false;
    uint32_t field = 0;  // The key of the field through which it was reached, if any.
  };

  Field& fieldOf(Alias alias) const { return *fields_[alias - kAliasFirstField]; }
  Constant* find(const Object* object);
  Node* read(Graph& graph, Object* holder, int64_t offset, MemoryType type, bool unlessDefault,
             const Field* field = nullptr);
  static Node* foldInClass(Graph& graph, Class& klass, const Node& load);
  Node* foldField(Graph& graph, Node* holder, Field& field);
  Node* foldElement(Graph& graph, Object* array, const Node& load);
  Node* foldCallSiteTarget(Graph& graph, Node* callSite);
  void markStable(Node* value);

  Thread& self_;
  ArgumentSummaries summaries_{self_, facts};
  std::vector<Constant> constants_;
  std::vector<Field*> fields_;  // By alias class, from kAliasFirstField on.
  std::unordered_map<Field*, Alias> aliases_;
};

}  // namespace moka::jit
