#include "jit/llvm/positions.h"

#include <llvm/DebugInfo/DWARF/DWARFContext.h>
#include <llvm/IR/AssemblyAnnotationWriter.h>
#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/FormattedStream.h>

#include "jit/ir/trace.h"
#include "jit/llvm/translator.h"

namespace moka::jit::top_tier {
namespace {

constexpr char kPositionMark = '\1';  // Separates a line from its position. LLVM prints it nowhere else.

bool marksCode(const Graph& graph) { return graph.trace != nullptr && graph.trace->marksCode; }

struct PositionWriter final : llvm::AssemblyAnnotationWriter {
  void printInfoComment(const llvm::Value& value, llvm::formatted_raw_ostream& stream) override {
    const auto* instruction = llvm::dyn_cast<llvm::Instruction>(&value);
    if (instruction == nullptr || !instruction->getDebugLoc()) return;
    stream << kPositionMark << instruction->getDebugLoc().getLine();
  }
};

}  // namespace

void addPositionScope(llvm::Function& function, const Graph& graph) {
  if (!marksCode(graph)) return;
  llvm::Module& module = *function.getParent();
  module.addModuleFlag(llvm::Module::Warning, "Debug Info Version", llvm::DEBUG_METADATA_VERSION);
  llvm::DIBuilder builder(module);
  llvm::DIFile* file = builder.createFile("positions", "");
  builder.createCompileUnit(llvm::dwarf::DW_LANG_Java, file, "moka", true, "", 0, "",
                            llvm::DICompileUnit::LineTablesOnly);
  auto* type = builder.createSubroutineType(builder.getOrCreateTypeArray({}));
  function.setSubprogram(builder.createFunction(file, kFunctionName, "", file, kNoPosition, type, kNoPosition,
                                                llvm::DINode::FlagZero, llvm::DISubprogram::SPFlagDefinition));
  builder.finalize();
}

llvm::DebugLoc locationOf(const llvm::Function& function, const Graph& graph, const Node* node) {
  if (!marksCode(graph)) return {};
  return llvm::DILocation::get(function.getContext(), graph.trace->positionOf(node), 0, function.getSubprogram());
}

void keepListing(const llvm::Module& module, const Graph& graph) {
  if (!marksCode(graph) || !graph.trace->keepsLlvm) return;
  std::string listing;
  llvm::raw_string_ostream stream(listing);
  PositionWriter writer;
  module.getFunction(kFunctionName)->print(stream, &writer);

  graph.trace->llvmLines.clear();
  for (llvm::StringRef line : llvm::split(llvm::StringRef(listing).trim(), '\n')) {
    auto [text, digits] = line.split(kPositionMark);
    PositionId position = kNoPosition;
    digits.getAsInteger(10, position);
    // The metadata that these attachments refer to is not listed.
    graph.trace->llvmLines.push_back({text.split(", !").first.str(), position});
  }
}

void markCode(std::string_view objectFile, const Graph& graph, uint32_t entryOffset) {
  if (!marksCode(graph)) return;
  auto object = llvm::cantFail(llvm::object::ObjectFile::createELFObjectFile({objectFile, kFunctionName}));
  for (llvm::object::SectionRef section : object->sections()) {
    if (section.isText() && section.getSize() != 0) graph.trace->codeEnd = entryOffset + section.getSize();
  }
  auto context = llvm::DWARFContext::create(*object);
  for (const auto& unit : context->compile_units()) {
    const auto* table = context->getLineTableForUnit(unit.get());
    if (table == nullptr) continue;
    for (const auto& row : table->Rows) {
      bool isKnown = !row.EndSequence && row.Line < graph.trace->positions.size();
      graph.trace->markCode(entryOffset + row.Address.Address, isKnown ? row.Line : kNoPosition);
    }
  }
}

}  // namespace moka::jit::top_tier
