#include "jit/aot/own_library.h"

#include <elf.h>

#include <algorithm>

// The linker defines this as the start of the library.
extern "C" [[gnu::visibility(
    "hidden")]] const char __ehdr_start[];  // NOLINT(bugprone-reserved-identifier,readability-identifier-naming)

namespace moka::jit::aot::own_library {
namespace {

std::span<const Elf64_Phdr> segments() {
  const auto* header = static_cast<const Elf64_Ehdr*>(at(0));
  return {static_cast<const Elf64_Phdr*>(at(header->e_phoff)), header->e_phnum};
}

}  // namespace

// The linker puts its hash of the whole library in a note.
Digest buildId() {
  Digester digester;
  for (const Elf64_Phdr& segment : segments()) {
    if (segment.p_type == PT_NOTE) digester.addText({static_cast<const char*>(at(segment.p_vaddr)), segment.p_memsz});
  }
  return digester.digest();
}

std::optional<uint32_t> offsetOf(const void* address) {
  uintptr_t offset = reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(at(0));
  bool isInside = std::ranges::any_of(segments(), [&](const Elf64_Phdr& segment) {
    return segment.p_type == PT_LOAD && offset - segment.p_vaddr < segment.p_memsz;
  });
  return isInside ? std::optional<uint32_t>(offset) : std::nullopt;
}

const void* at(uint32_t offset) { return __ehdr_start + offset; }

}  // namespace moka::jit::aot::own_library
