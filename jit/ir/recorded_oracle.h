// An oracle that notes another's answers, or gives noted answers again without a VM. With it a compilation can be
// replayed: see jit/replay.
#pragma once

#include <map>
#include <vector>

#include "jit/ir/class_oracle.h"

namespace moka::jit {

class RecordedOracle final : public ClassOracle {
 public:
  // For each question, its answers in order. The VM moves on during a compilation, so they may differ. The last one
  // also serves all later askings.
  using Answers = std::map<std::string, std::vector<std::string>>;

  explicit RecordedOracle(ClassOracle& live) : live_(&live) {}
  explicit RecordedOracle(Answers given) : answers(std::move(given)) {}

  Answers answers;
  bool isRecording = false;  // Needs a graph whose trace lists its nodes.
  int guesses = 0;           // Questions that had no answer. They get the one that allows the least.

  bool isSubtype(Class* sub, Class* super) override;
  bool involvesInterface(Class* klass) override;
  bool isFinal(Class* klass) override;
  bool isLinked(Class* klass) override;
  Class* commonSuperclass(Class* a, Class* b) override;
  Class* elementClass(Class* klass) override;
  int64_t plainSizeOf(Class* klass, int32_t length) override;
  bool hasField(Class* klass, Alias field) override;
  bool isFinalField(Alias field) override;
  ArgumentUse useOfArgument(const Node& call, const LentObject& object) override;
  Node* foldLoad(Graph& graph, const Node& load) override;
  bool hasFailed(const Trap& speculation) override;
  int64_t instanceSizeOf(Class* klass) override;
  int32_t displayOffsetOf(Class* klass) override;
  const void* addressOf(SlowPath path) override;
  std::string nameOf(Class* klass) override;
  std::string nameOf(Method* method) override;
  std::string nameOfField(Alias field) override;
  int lineOf(Method* method, int bci) override;

 private:
  template <typename Answer, typename Ask>
  Answer answer(Answer guess, Ask ask, std::string_view topic, auto... subjects);
  Class* named(Class* klass);

  ClassOracle* live_ = nullptr;
  std::map<std::string, size_t> timesAsked_;
};

}  // namespace moka::jit
