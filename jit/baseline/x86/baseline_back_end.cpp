// The back end of levels 1 to 3.
#include "jit/baseline/x86/emitter.h"
#include "runtime/base/flags.h"

namespace moka::jit {
namespace {

class BaselineBackEnd final : public BackEnd {
 public:
  bool compile(const Graph& graph, const Target& target, CodeImage& image, std::string& failure) override {
    image.objectStackBytes = graph.objectStackBytes;
    baseline::MachineCode code(graph);
    selectInstructions(code, hasBmi2_);
    findNextUses(code);
    allocateRegisters(code);
    assignStackSlots(code);
    baseline::Layout layout = layOutBlocks(code);
    return baseline::Emitter(code, layout, target, image).run(failure);
  }

 private:
  bool hasBmi2_ = __builtin_cpu_supports("bmi2") && flags::UseAVX >= 2;
};

}  // namespace

BackEnd* newBaselineBackEnd() { return new BaselineBackEnd; }

}  // namespace moka::jit
