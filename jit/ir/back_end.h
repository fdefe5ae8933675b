// The interface between the compile driver and a back end. A back end takes a lowered graph, and produces machine code
// with the CodeImage that describes its frames.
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
  uintptr_t recordStoreStub = 0;    // Stubs::recordStore if the write barrier uses ranks, and 0 if it marks cards.
  int32_t stackLimitOffset = 0;     // In the thread, for EntryCheck and Poll.
  int32_t compiledEntryOffset = 0;  // In a Method, for Call.
  // The stub that a Trap or a failed Guard calls. Each such call has an entry in CodeImage::traps. Where several guards
  // share one call, its argument is the index of the one that failed.
  uintptr_t trapStub = 0;
  // The only stub that may return on another thread, because a virtual thread can leave its carrier in it.
  int64_t enterMonitorStub = 0;
  // A Countdown with this stub counts at this offset in the thread, and not at the counter's own address.
  int64_t sampleStub = 0;
  int32_t sampleCountOffset = 0;
};

// One instance is used by one thread at a time.
class BackEnd {
 public:
  virtual ~BackEnd() = default;

  // Generates code for a lowered graph and fills `image`, which the driver then installs.
  virtual Checked<> compile(const Graph& graph, const VmConfig& vm, CodeImage& image) = 0;
};

// The services and flags of the VM for a back end that is a separate shared library, and so cannot link against the VM.
struct BackEndHost {
  uint8_t* (*allocateCode)(size_t bytes);  // Null when the code cache is full.
  void (*releaseCode)(uint8_t* start, size_t bytes);
  const void* const* (*pointerCellFor)(const void* pointer);  // See runtime/code/pointer_cells.h.
  bool (*isOutOfTime)();  // Whether the compilation should stop, because it has passed its time limit.
  // Records the running pass for a crash report. The string must outlive the compilation.
  void (*notePass)(std::string_view name);
  int useAvx;
  bool verifies;
  bool printsInput;           // Of a graph that is watched: the IR before LLVM's passes,
  bool printsOutput;          // and after them.
  std::string_view pipeline;  // -XX:LLVMPipeline, or empty for the default pipeline.
  void* plugin;               // The function llvmGetPassPluginInfo of -XX:LLVMPlugin, or null.
};

// The function with which such a library makes its back end. The back end may still be compiling while the process
// exits.
using NewBackEndFunction = BackEnd*(const BackEndHost* host);
inline constexpr const char* kNewBackEndSymbol = "mokaNewBackEnd";

// Defined in jit/baseline. The caller owns the result.
BackEnd* newBaselineBackEnd();

}  // namespace moka::jit
