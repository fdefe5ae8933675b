// The baseline back end, for levels 1 to 3: runs the phases of machine_code.h in order, and then emits the code.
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
