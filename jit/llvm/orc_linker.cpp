#include "jit/llvm/orc_linker.h"

#include <llvm/Config/llvm-config.h>
#include <llvm/ExecutionEngine/Orc/ObjectLinkingLayer.h>
#if LLVM_VERSION_MAJOR >= 21
#include <llvm/ExecutionEngine/Orc/SelfExecutorProcessControl.h>
#endif

#include "jit/llvm/symbols.h"
#include "jit/llvm/translator.h"
#include "jit/llvm/x86/machine.h"
#include "runtime/code/code_image.h"

namespace moka::jit::top_tier {
namespace {

namespace jitlink = llvm::jitlink;
namespace orc = llvm::orc;
using llvm::Error;

// Packs a method's code and constants into one block, where ORC's own managers would give each a page.
class CodeCacheMemory final : public jitlink::JITLinkMemoryManager {
 public:
  explicit CodeCacheMemory(const BackEndHost& host) : host_(host) {}

  CodeImage* image = nullptr;  // Of the method being linked.

  void allocate(const jitlink::JITLinkDylib* /*library*/, jitlink::LinkGraph& graph,
                OnAllocatedFunction done) override {
    jitlink::BasicLayout layout(graph);
    image->size = 0;
    for (auto& [group, segment] : layout.segments()) image->size += segment.Alignment.value() + segment.ContentSize;
    image->start = host_.allocateCode(image->size);
    if (image->start == nullptr) return done(llvm::createStringError("the code cache is full"));
    std::fill_n(image->start, image->size, 0);  // So that the padding is the same in every run.
    uint8_t* next = image->start;
    for (auto& [group, segment] : layout.segments()) {
      segment.Addr = orc::ExecutorAddr(llvm::alignAddr(next, segment.Alignment));
      segment.WorkingMem = segment.Addr.toPtr<char*>();
      next = segment.Addr.toPtr<uint8_t*>() + segment.ContentSize;
    }
    if (Error error = layout.apply()) return done(std::move(error));
    done(std::make_unique<PlacedCode>());
  }

  void deallocate(std::vector<FinalizedAlloc> /*blocks*/, OnDeallocatedFunction done) override {
    done(Error::success());
  }

 private:
  // The code cache is always writable and executable, so there is nothing to finalise, and nothing for ORC to track.
  struct PlacedCode final : InFlightAlloc {
    void finalize(OnFinalizedFunction done) override { done(FinalizedAlloc()); }
    void abandon(OnAbandonedFunction done) override { done(Error::success()); }
  };

  const BackEndHost& host_;
};

// Resolves the symbols of symbols.h. All stubs are within reach of a direct call.
Error bindSymbols(jitlink::LinkGraph& graph) {
  makeCallsDirect(graph);
  for (jitlink::Symbol* symbol : llvm::to_vector(graph.external_symbols())) {
#if LLVM_VERSION_MAJOR >= 20
    llvm::StringRef name = *symbol->getName();
#else
    llvm::StringRef name = symbol->getName();
#endif
    uint64_t address = 0;
    if (name.consume_front(kSymbolPrefix) && !name.consumeInteger(10, address))
      graph.makeAbsolute(*symbol, orc::ExecutorAddr(address));
  }
  return Error::success();
}

// Removes .eh_frame, as the VM unwinds by its own tables. That also lets the linker strip the exception table, to which
// only .eh_frame refers.
Error dropUnwindTable(jitlink::LinkGraph& graph) {
  if (jitlink::Section* section = graph.findSectionByName(".eh_frame")) graph.removeSection(*section);
  return Error::success();
}

// Removes the debug sections. The line table is read from the object file, and is not needed in the code cache.
Error dropDebugTables(jitlink::LinkGraph& graph) {
  for (jitlink::Section* section : llvm::to_vector(llvm::make_pointer_range(graph.sections()))) {
    if (section->getName().starts_with(".debug_")) graph.removeSection(*section);
  }
  return Error::success();
}

// Lists the linked code's uses of addresses. A distance within the code is the same wherever that lies.
Error listRelocations(jitlink::LinkGraph& graph, CodeImage& image) {
  auto start = reinterpret_cast<uint64_t>(image.start);
  for (jitlink::Block* block : graph.blocks()) {
    for (jitlink::Edge& edge : block->edges()) {
      uint64_t offset = block->getFixupAddress(edge).getValue() - start;
      if (!edge.isRelocation() || offset >= image.size) continue;
      std::optional<bool> isRelative = isRelativeEdge(edge.getKind());
      image.hasAllRelocations &= isRelative.has_value();
      bool isInternal = edge.getTarget().isDefined();
      if (!isRelative || (isInternal && *isRelative)) continue;
      uint64_t target = isInternal ? start : edge.getTarget().getAddress().getValue();
      image.relocations.push_back({static_cast<uint32_t>(offset), *isRelative, static_cast<uint32_t>(target)});
    }
  }
  return Error::success();
}

struct GraphEdits final : orc::ObjectLinkingLayer::Plugin {
  explicit GraphEdits(CodeCacheMemory& memory) : memory(memory) {}

  CodeCacheMemory& memory;

  void modifyPassConfig(orc::MaterializationResponsibility& /*unit*/, jitlink::LinkGraph& /*graph*/,
                        jitlink::PassConfiguration& passes) override {
    passes.PrePrunePasses.insert(passes.PrePrunePasses.begin(), dropUnwindTable);
    passes.PrePrunePasses.emplace_back(dropDebugTables);
    passes.PrePrunePasses.emplace_back(bindSymbols);
    passes.PostFixupPasses.emplace_back(
        [this](jitlink::LinkGraph& graph) { return listRelocations(graph, *memory.image); });
  }
  Error notifyFailed(orc::MaterializationResponsibility& /*unit*/) override { return Error::success(); }
  Error notifyRemovingResources(orc::JITDylib& /*library*/, orc::ResourceKey /*key*/) override {
    return Error::success();
  }
  void notifyTransferringResources(orc::JITDylib& /*library*/, orc::ResourceKey /*to*/,
                                   orc::ResourceKey /*from*/) override {}
};

class OrcLinker final : public Linker {
 public:
  explicit OrcLinker(const BackEndHost& host) : host_(host), memory_(host) {
    session_.setErrorReporter([this](Error error) { cause_ = llvm::toString(std::move(error)); });
    layer_.addPlugin(std::make_unique<GraphEdits>(memory_));
  }

  ~OrcLinker() override { llvm::consumeError(session_.endSession()); }

  Checked<> link(std::string_view objectFile, CodeImage& image) override {
    memory_.image = &image;
    cause_.clear();
    orc::ResourceTrackerSP tracker = library_.createResourceTracker();
    Error error = layer_.add(tracker, llvm::MemoryBuffer::getMemBuffer(objectFile, kFunctionName, false));
    if (!error) error = findEntry(image);
    error = llvm::joinErrors(std::move(error), tracker->remove());
    if (!error) return {};
    if (image.start != nullptr) host_.releaseCode(std::exchange(image.start, nullptr), image.size);
    std::string effect = llvm::toString(std::move(error));
    return Problem{cause_.empty() ? effect : cause_};
  }

 private:
  Error findEntry(CodeImage& image) {
    auto entry = session_.lookup({&library_}, kFunctionName);
    if (entry) image.entryOffset = entry->getAddress().toPtr<uint8_t*>() - image.start;
    return entry.takeError();
  }

  const BackEndHost& host_;
  CodeCacheMemory memory_;
  std::string cause_;
  orc::ExecutionSession session_{llvm::cantFail(orc::SelfExecutorProcessControl::Create())};
  orc::ObjectLinkingLayer layer_{session_, memory_};
  orc::JITDylib& library_ = session_.createBareJITDylib("code");
};

}  // namespace

std::unique_ptr<Linker> newLinker(const BackEndHost& host) { return std::make_unique<OrcLinker>(host); }

}  // namespace moka::jit::top_tier
