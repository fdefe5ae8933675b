// The back end of levels 1 to 3.
#include "jit/baseline/x86/emitter.h"

namespace moka::jit {
namespace {

class BaselineBackEnd final : public BackEnd {
 public:
  Checked<> compile(const Graph& graph, const VmConfig& vm, CodeImage& image) override {
    image.objectStackBytes = graph.objectStackBytes;
    baseline::MachineCode code(graph);
    selectInstructions(code);
    findNextUses(code);
    allocateRegisters(code);
    assignStackSlots(code);
    baseline::BlockLayout layout = layOutBlocks(code);
    return baseline::Emitter(code, layout, vm, image).run();
  }
};

}  // namespace

BackEnd* newBaselineBackEnd() { return new BaselineBackEnd; }

}  // namespace moka::jit
