#include "jit/policy/code_listing.h"

#include <fmt/core.h>

#include <algorithm>

#include "jit/policy/compile_log.h"
#include "jit/policy/llvm_module.h"
#include "runtime/base/process_flags.h"
#include "runtime/code/code_cache.h"

namespace moka::jit {
namespace {

std::string titleOf(const CompiledMethod& code) {
  return fmt::format("{}{} [level {}]", code.method->shortName(), code.isOsr() ? fmt::format(" @ {}", code.osrBci) : "",
                     code.level);
}

// What is known of the instruction between these offsets.
std::string remarkOn(const CodeImage& image, uint32_t start, uint32_t end) {
  if (std::ranges::count(image.nullChecks, start, &NullCheck::faultOffset) != 0) return "null check";
  auto site = std::ranges::lower_bound(image.sites, end, {}, &CodeSite::returnOffset);
  if (site == image.sites.end() || site->returnOffset != end) return {};
  auto trap = std::ranges::find(image.traps, end, &TrapSite::returnOffset);
  std::string remark =
      trap != image.traps.end() ? fmt::format("trap {}", nameOf(static_cast<TrapReason>(trap->reason))) : "call";
  for (int32_t index = site->scope; index != Scope::kNone; index = image.scopes[index].caller) {
    const Scope& scope = image.scopes[index];
    remark += fmt::format(" in {}:{}", scope.method->shortName(), scope.method->lineAt(std::max(scope.bci, 0)));
  }
  return remark;
}

std::string disassemble(const CodeImage& image, DisassembleFunction* decode) {
  std::string listing;
  for (uint32_t offset = image.entryOffset; offset < image.size;) {
    std::string text;
    auto length = static_cast<uint32_t>(decode(image.start + offset, image.size - offset, text));
    if (length == 0) break;  // Constants follow the code.
    std::ranges::replace(text, '\t', ' ');
    std::string remark = remarkOn(image, offset, offset + length);
    listing += fmt::format("  {:8x} {:{}}{}\n", lowAddress(image.start + offset), text, remark.empty() ? 1 : 50,
                           remark.empty() ? "" : " ; " + remark);
    offset += length;
  }
  return listing;
}

}  // namespace

void listCode(const CompiledMethod& code) {
  if (flags::PerfMap) code_cache::announce(code.image.start, code.image.size, titleOf(code));
  if (!flags::PrintAssembly || !matchesPrintFilter(*code.method)) return;
  DisassembleFunction* decode = llvmDisassembler();
  fmt::print("; {}, {} bytes\n{}\n", titleOf(code), code.image.size,
             decode != nullptr ? disassemble(code.image, decode) : "  The disassembler needs libmoka-llvm.so.\n");
  std::fflush(stdout);
}

}  // namespace moka::jit
