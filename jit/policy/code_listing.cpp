#include "jit/policy/code_listing.h"

#include <fmt/core.h>

#include <algorithm>

#include "jit/base/output.h"
#include "jit/policy/llvm_module.h"
#include "runtime/base/flags.h"
#include "runtime/base/perf_map.h"

namespace moka::jit {
namespace {

std::string titleOf(const CompiledMethod& code) {
  return fmt::format("{}{} [level {}]", code.method->shortName(), code.isOsr() ? fmt::format(" @ {}", code.osrBci) : "",
                     code.level);
}

// Describes a position as its method and source line, followed by each call through which it was inlined.
std::string sourceOf(const Trace& trace, PositionId id) {
  std::string text;
  for (; id != kNoPosition; id = trace.positions[id].caller) {
    const Position& position = trace.positions[id];
    int line = position.method->lineAt(position.bci);
    text += fmt::format(" in {}{}", position.method->shortName(),
                        line >= 0 ? fmt::format(":{}", line) : fmt::format(" @ {}", position.bci));
  }
  return text;
}

}  // namespace

CodeCopy::CodeCopy(const CodeImage& image, const Trace& trace)
    : address_(lowAddress(image.start)),
      entryOffset_(image.entryOffset),
      bytes_(image.start, image.start + trace.codeEnd),
      marks_(trace.codeMarks),
      traps_(image.traps),
      nullChecks_(image.nullChecks) {
  std::ranges::sort(traps_, {}, &TrapSite::returnOffset);
}

std::string CodeCopy::remarkOn(uint32_t start, uint32_t end) const {
  if (std::ranges::count(nullChecks_, start, &NullCheck::faultOffset) != 0) return "null check";
  auto trap = std::ranges::lower_bound(traps_, end, {}, &TrapSite::returnOffset);
  if (trap == traps_.end() || trap->returnOffset != end) return {};
  return fmt::format("trap {}", nameOf(static_cast<TrapReason>(trap->reason)));
}

std::vector<AssemblyLine> CodeCopy::disassemble() const {
  static DisassembleFunction* const kDecode = llvmDisassembler();
  std::vector<AssemblyLine> lines;
  for (uint32_t offset = entryOffset_; kDecode != nullptr && offset < bytes_.size();) {
    std::string text;
    auto length = static_cast<uint32_t>(kDecode(&bytes_[offset], bytes_.size() - offset, address_ + offset, text));
    if (length == 0) break;
    std::ranges::replace(text, '\t', ' ');
    auto nextMark = std::ranges::upper_bound(marks_, offset, {}, &CodeMark::offset);
    PositionId position = nextMark != marks_.begin() ? std::prev(nextMark)->position : kNoPosition;
    lines.push_back({offset, address_ + offset, text, position, remarkOn(offset, offset + length)});
    offset += length;
  }
  return lines;
}

void announceToPerf(const CompiledMethod& code) {
  if (flags::PerfMap) addToPerfMap(lowAddress(code.image.start), code.image.size, titleOf(code));
}

void printAssembly(const CompiledMethod& code, const Trace& trace) {
  std::string listing = fmt::format("; {}, {} bytes\n", titleOf(code), code.image.size);
  std::vector<AssemblyLine> lines = CodeCopy(code.image, trace).disassemble();
  if (lines.empty()) listing += "  The disassembler needs libmoka-llvm.so.\n";
  std::string lastSource;
  for (const AssemblyLine& line : lines) {
    std::string source = sourceOf(trace, line.position);
    std::string remark = line.remark.empty() && line.text.starts_with(" call") ? "call" : line.remark;
    if (!remark.empty()) remark = " " + remark;
    if (!remark.empty() || source != lastSource) remark += source;
    if (!source.empty()) lastSource = source;
    listing += remark.empty() ? fmt::format("  {:8x} {}\n", line.address, line.text)
                              : fmt::format("  {:8x} {:50} ;{}\n", line.address, line.text, remark);
  }
  printText(listing + "\n");
}

}  // namespace moka::jit
