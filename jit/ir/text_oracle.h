// Answers a pass's questions from the declarations in IR text, so that passes run without a VM:
//
//   class p.Point address=4096 size=24 final extends=p.Shape
//   class [I size=16 element-size=4
//   field 16 final
//   method 1 borrows
//
// What is not declared is assumed: a class is unrelated to all others and takes 16 bytes, every class has every field,
// and a method keeps its arguments. No load is constant.
#pragma once

#include <map>
#include <set>
#include <string_view>

#include "jit/ir/class_oracle.h"

namespace moka::jit {

class TextOracle final : public ClassOracle {
 public:
  struct ClassFacts {
    std::string name;
    int64_t size = 16;  // Of an array: without the elements. 0 for a class that the collector treats specially.
    int64_t elementSize = 0;
    bool isFinal = false;
    bool isInterface = false;
    std::set<std::string> supertypes;
  };

  std::map<Class*, ClassFacts> classes;
  std::set<Alias> finalFields;
  std::set<Method*> borrowers;
  bool speculationsFail = false;

  // These return the class or method with this name. A new name gets a made-up address, which is never dereferenced.
  Class* classNamed(std::string_view name);
  Method* methodNamed(std::string_view name);

  bool isSubtype(Class* sub, Class* super) override;
  bool involvesInterface(Class* klass) override { return factsOf(klass).isInterface; }
  bool isFinal(Class* klass) override { return factsOf(klass).isFinal; }
  Class* commonSuperclass(Class* a, Class* b) override;
  Class* elementClass(Class* /*klass*/) override { return nullptr; }
  int64_t plainSizeOf(Class* klass, int32_t length) override;
  bool hasField(Class* /*klass*/, Alias /*field*/) override { return true; }
  bool isFinalField(Alias field) override { return finalFields.contains(field); }
  ArgumentUse useOfArgument(const Node& call, const LentObject& object) override;
  Node* foldLoad(Graph& /*graph*/, const Node& /*load*/) override { return nullptr; }
  bool hasFailed(const Trap& /*speculation*/) override { return speculationsFail; }
  int64_t instanceSizeOf(Class* klass) override { return plainSizeOf(klass, 0); }
  int32_t displayOffsetOf(Class* klass) override;
  const void* addressOf(SlowPath path) override { return reinterpret_cast<const void*>(static_cast<uintptr_t>(path)); }
  std::string nameOf(Class* klass) override { return factsOf(klass).name; }
  std::string nameOf(Method* method) override;
  std::string nameOfField(Alias field) override { return "field " + std::to_string(field); }
  int lineOf(Method* /*method*/, int /*bci*/) override { return -1; }

 private:
  const ClassFacts& factsOf(Class* klass);

  std::map<Method*, std::string> methods_;
  uintptr_t nextAddress_ = uintptr_t{1} << 31;  // Real addresses, which printed IR may declare, are below 2 GB.
};

// Prints declarations for the classes and fields that a graph uses, so that moka-opt can read the graph without the VM.
std::string declarationsFor(const Graph& graph);

}  // namespace moka::jit
