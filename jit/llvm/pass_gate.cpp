#include "jit/llvm/pass_gate.h"

#include <llvm/IR/Instructions.h>

#include <array>

namespace moka::jit::top_tier {
namespace {

// The instruction schedulers are skipped if a block has more loads and stores than this. A scheduler links each access
// to the others that may alias it, and searches those links for each one it adds, so its time is at least quadratic.
constexpr int kMostAccessesToSchedule = 400;

bool isTooLongToSchedule(const llvm::BasicBlock& block) {
  auto isAccess = [](const llvm::Instruction& instruction) {
    return llvm::isa<llvm::LoadInst, llvm::StoreInst>(instruction);
  };
  return llvm::count_if(block, isAccess) > kMostAccessesToSchedule;
}

// The schedulers before and after register allocation. LLVM 22 gives the gate a pass's name, and LLVM 19 its title.
constexpr std::array<llvm::StringRef, 4> kSchedulers{"machine-scheduler", "Machine Instruction Scheduler",
                                                     "post-RA-sched", "Post RA top-down list latency scheduler"};

}  // namespace

void PassGate::prepareForCodeGeneration(const llvm::Module& module) {
  schedulesInstructions_ =
      llvm::none_of(module, [](const llvm::Function& function) { return llvm::any_of(function, isTooLongToSchedule); });
}

// LLVM cannot be interrupted, but once time is up it can skip every pass that is optional.
bool PassGate::admit(llvm::StringRef pass) const {
  host_.notePass(pass);
  return !host_.isOutOfTime() && (schedulesInstructions_ || !llvm::is_contained(kSchedulers, pass));
}

}  // namespace moka::jit::top_tier
