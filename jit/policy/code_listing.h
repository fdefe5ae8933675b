// Shows installed machine code: names it to Linux perf for -XX:+PerfMap, and disassembles it for -XX:+PrintAssembly and
// -XX:Report.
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

// A copy of a piece of machine code and its annotations, so that it can be disassembled after the code has been freed.
class CodeCopy {
 public:
  CodeCopy(const CodeImage& image, const Trace& trace);

  // Returns one line for each instruction. The disassembler is in the LLVM module, so without that the result is empty.
  std::vector<AssemblyLine> disassemble() const;
  // Roughly the memory that the copy takes, in bytes.
  size_t size() const { return bytes_.size() + marks_.size() * sizeof(CodeMark) + traps_.size() * sizeof(TrapSite); }

 private:
  std::string remarkOn(uint32_t start, uint32_t end) const;

  uint32_t address_;
  uint32_t entryOffset_;
  std::vector<uint8_t> bytes_;
  std::vector<CodeMark> marks_;
  // Sorted by return offset. Do not follow their Method pointers, whose classes may have been unloaded.
  std::vector<TrapSite> traps_;
  std::vector<NullCheck> nullChecks_;
};

// Adds the code's name and address range to perf's map file, if -XX:+PerfMap is on.
void announceToPerf(const CompiledMethod& code);
// Prints the code's disassembly, with the source positions that the trace has recorded.
void printAssembly(const CompiledMethod& code, const Trace& trace);

}  // namespace moka::jit
