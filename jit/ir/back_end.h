// What the compile driver asks of a back end: a lowered graph in, the runtime's code image and site table out.
#pragma once

#include <cstdint>
#include <string_view>

#include "jit/ir/graph.h"
#include "runtime/base/result.h"

namespace moka {
struct CodeImage;
}

namespace moka::jit {

// The facts about the running VM that are not in the graph.
struct VmConfig {
  bool compressedReferences = true;
  uint8_t referenceShift = 0;
  int32_t stackLimitOffset = 0;     // In the thread, for EntryCheck and Poll.
  int32_t compiledEntryOffset = 0;  // In a Method, for Call.
  // A failed Guard or a Trap calls it, and adds to CodeImage::traps. Guards that share a call pass the failed one's
  // index.
  uintptr_t trapStub = 0;
};

// One instance is used by one thread at a time.
class BackEnd {
 public:
  virtual ~BackEnd() = default;

  // Generates code for a lowered graph and fills `image`, which the driver then installs.
  virtual Checked<> compile(const Graph& graph, const VmConfig& vm, CodeImage& image) = 0;
};

// What a back end in a module of its own may use of the VM.
struct BackEndHost {
  uint8_t* (*allocateCode)(size_t bytes);  // Null when the code cache is full.
  void (*releaseCode)(uint8_t* start, size_t bytes);
  bool (*printsCodeOf)(const Method* method);
  bool (*isOutOfTime)();                    // The compilation in progress should end; its code will not be used.
  void (*notePass)(std::string_view name);  // For a crash report. The name must outlive the compilation.
  int useAvx;
  bool verifies;
  std::string_view pipeline;  // Empty for the usual one.
};

// The one function that such a module exports. It may still be compiling while the process exits.
using NewBackEndFunction = BackEnd*(const BackEndHost* host);
inline constexpr const char* kNewBackEndSymbol = "mokaNewBackEnd";

// Defined in jit/baseline. The caller owns the result.
BackEnd* newBaselineBackEnd();

}  // namespace moka::jit
