#include "jit/llvm/loop_remarks.h"

#include <llvm/IR/DiagnosticHandler.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>

namespace moka::jit::top_tier {
namespace {

// The vectoriser's obstacles in Java's terms, by a part of LLVM's words. One that comes earlier explains the later
// ones: a call makes every value look as if it were needed after the loop.
constexpr std::pair<std::string_view, std::string_view> kObstacles[] = {
    {"call instruction", "it makes a call, allocates, or polls for a safepoint"},
    {"early exit", "it can end early, by a break, a return or a check that may fail"},
    {"faulting load", "it can end early, by a break, a return or a check that may fail"},
    {"uncountable", "it can end early, by a break, a return or a check that may fail"},
    {"number of loop iterations", "the number of its turns is not known when it begins"},
    {"control flow", "its branches are too involved"},
    {"switch", "it has a switch"},
    {"atomic", "it has a volatile access, or reads or writes a reference"},
    {"floating-point", "it accumulates floating-point values, whose order Java must keep"},
    {"used outside",
     "each turn needs a value from the one before, other than a plain sum, product, minimum or maximum"},
    {"induction", "it has no counter with a fixed step"},
    {"dependent memory", "a turn may read or overwrite what an earlier one has written"},
    {"array bounds", "its indices are computed, so its accesses may overlap"},
    {"invariant address", "every turn writes to the same place"},
    {"not beneficial", "vectors would be no faster, by LLVM's estimate"},
};

// The remarks with which the vectoriser finishes a loop.
constexpr llvm::StringRef kVerdicts[] = {"Vectorized", "MissedDetails", "VectorizationNotBeneficial",
                                         "PotentiallyFaultingLoadsNotSupported", "UncountableEarlyExitLoopsDisabled"};

class Listener final : public llvm::DiagnosticHandler {
 public:
  Listener(Trace* trace, Checked<>& outcome) : trace_(trace), outcome_(outcome) {}

  bool isAnalysisRemarkEnabled(llvm::StringRef pass) const override { return wants(pass); }
  bool isMissedOptRemarkEnabled(llvm::StringRef pass) const override { return wants(pass); }
  bool isPassedOptRemarkEnabled(llvm::StringRef pass) const override { return wants(pass); }
  bool isAnyRemarkEnabled() const override { return trace_ != nullptr; }

  bool handleDiagnostics(const llvm::DiagnosticInfo& diagnostic) override {
    if (diagnostic.getSeverity() == llvm::DS_Error) {
      std::string message;
      llvm::raw_string_ostream stream(message);
      llvm::DiagnosticPrinterRawOStream printer(stream);
      diagnostic.print(printer);
      outcome_ = Problem{message};
    } else if (const auto* remark = llvm::dyn_cast<llvm::DiagnosticInfoIROptimization>(&diagnostic)) {
      if (wants(remark->getPassName())) note(*remark);
    }
    return true;
  }

 private:
  bool wants(llvm::StringRef pass) const { return trace_ != nullptr && pass == "loop-vectorize"; }

  // For each loop, the vectoriser lists the obstacles and then gives a verdict, which has the loop's own position.
  void note(const llvm::DiagnosticInfoIROptimization& remark) {
    llvm::StringRef name = remark.getRemarkName();
    if (name.starts_with("Interleav")) return;  // These follow the verdict.
    bool isVectorized = name == "Vectorized";
    if (name != "MissedDetails") messages_.push_back(remark.getMsg());
    if (!llvm::is_contained(kVerdicts, name)) return;
    PositionId position = remark.getLocation().getLine();
    trace_->loops.push_back({position < trace_->positions.size() ? position : kNoPosition, isVectorized,
                             isVectorized ? "" : mainObstacle()});
    messages_.clear();
  }

  std::string mainObstacle() const {
    for (auto [words, obstacle] : kObstacles) {
      for (llvm::StringRef message : messages_) {
        if (message.contains_insensitive(words)) return std::string(obstacle);
      }
    }
    return messages_.empty() ? "LLVM gives no reason" : "LLVM says: " + messages_.front();
  }

  Trace* trace_;
  Checked<>& outcome_;
  std::vector<std::string> messages_;
};

}  // namespace

void listenToLlvm(llvm::LLVMContext& context, Trace* trace, Checked<>& outcome) {
  if (trace != nullptr) trace->loops.clear();  // An earlier attempt may have failed.
  context.setDiagnosticHandler(std::make_unique<Listener>(trace, outcome));
}

}  // namespace moka::jit::top_tier
