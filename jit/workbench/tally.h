// Adds up the samples of CPU time and of allocation, for the whole run or for a stretch of it.
#pragma once

#include <map>

#include "jit/ir/tiers.h"
#include "jit/workbench/call_tree.h"
#include "jit/workbench/method_table.h"
#include "jit/workbench/sampler.h"
#include "runtime/base/log.h"

namespace moka::jit::workbench::report {

// Objects of one class, made at one site by one piece of code.
struct AllocationKey {
  Site site;
  std::string className;
  int level;
  int codeId;  // 0 for the interpreter.

  bool operator<(const AllocationKey& other) const {
    return std::tie(site, className, codeId) < std::tie(other.site, other.className, other.codeId);
  }
};

struct Tally {
  struct InCode {
    uint32_t all = 0;
    std::map<uint32_t, uint32_t> byOffset;
  };

  int64_t startNanos = log::uptimeNanos();
  std::array<uint32_t, kLevelCount> byLevel{};
  uint32_t inCompilers = 0;
  uint32_t inRuntime = 0;
  uint32_t lost = 0;
  std::unordered_map<int, InCode> inCode;  // By the compilation's id.
  CallTree tree;
  std::vector<std::string> labels;  // For the frames that stand for a thread, or for a part of a stack that is missing.
  // For a call that was really made: the samples in the callee's own code, with what is inlined there.
  std::map<Site, uint32_t> inCallee;
  std::map<AllocationKey, uint64_t> allocatedBytes;

  void add(const sampler::Sample& sample, MethodTable& methods);
  uint32_t countIn(int codeId) const { return inCode.contains(codeId) ? inCode.at(codeId).all : 0; }

 private:
  CallTree::Frame labelled(const std::string& text);
  void addStack(const sampler::Sample& sample, MethodTable& methods);
  void addCall(const sampler::Sample& sample, MethodTable& methods);

  std::unordered_map<std::string, size_t> labelIndices_;
};

}  // namespace moka::jit::workbench::report
