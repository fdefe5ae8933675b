// Shows installed code: to perf under -XX:+PerfMap, and to the user under -XX:+PrintAssembly and -XX:Report.
#pragma once

#include "jit/ir/trace.h"
#include "runtime/code/compiled_method.h"

namespace moka::jit {

struct AssemblyLine {
  uint32_t offset;
  uint32_t address;
  std::string text;
  PositionId position;
  std::string remark;
};

// Machine code that can be listed after it has been freed.
class CodeCopy {
 public:
  CodeCopy(const CodeImage& image, const Trace& trace);

  // Empty without the LLVM module, which has the disassembler.
  std::vector<AssemblyLine> disassemble() const;
  size_t size() const { return bytes_.size() + marks_.size() * sizeof(CodeMark) + traps_.size() * sizeof(TrapSite); }

 private:
  std::string remarkOn(uint32_t start, uint32_t end) const;

  uint32_t address_;
  uint32_t entryOffset_;
  std::vector<uint8_t> bytes_;
  std::vector<CodeMark> marks_;
  std::vector<TrapSite> traps_;  // By offset. Their methods may be gone.
  std::vector<NullCheck> nullChecks_;
};

void announceToPerf(const CompiledMethod& code);
void printAssembly(const CompiledMethod& code, const Trace& trace);

}  // namespace moka::jit
