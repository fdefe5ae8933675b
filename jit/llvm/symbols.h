// The symbols by which LLVM's code names the VM's stubs and metadata. LLVM cannot compute with a symbol as with a
// number, so each use stays a relocation, and the code can be moved to another run.
#pragma once

#include <cstdint>
#include <string>

namespace llvm {
class Constant;
class Module;
}  // namespace llvm

namespace moka::jit::top_tier {

// A symbol's name is this prefix, its address in decimal, and perhaps a suffix that begins with a dot.
inline constexpr const char* kSymbolPrefix = "at.";

inline std::string symbolNameOf(int64_t address) { return kSymbolPrefix + std::to_string(address); }

// Returns a pointer to the data at this address, which is below 2 GB.
llvm::Constant* symbolAt(llvm::Module& module, int64_t address);

}  // namespace moka::jit::top_tier
