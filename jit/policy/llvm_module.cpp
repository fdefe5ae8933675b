#include "jit/policy/llvm_module.h"

#include <dlfcn.h>
#include <fmt/core.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <fcntl.h>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <memory>
#include <mutex>
#include <span>

#include "jit/base/output.h"
#include "jit/ir/limits.h"
#include "runtime/base/crash_context.h"
#include "runtime/base/descriptor_owner.h"
#include "runtime/base/flags.h"
#include "runtime/base/host.h"
#include "runtime/base/problem.h"
#include "runtime/code/code_cache.h"
#include "runtime/code/pointer_cells.h"

namespace moka::jit {
namespace {

// Returns the path of the module, which lies beside libjvm.so. Empty if the path of libjvm.so cannot be found.
std::string modulePath() {
  std::string name = flags::LLVMPlugin.empty() ? "libmoka-llvm.so" : "libmoka-llvm-shared.so";
  if (!llvmModuleFolder.empty()) return llvmModuleFolder + "/" + name;
  Dl_info library;
  char resolved[PATH_MAX];
  if (dladdr(reinterpret_cast<void*>(modulePath), &library) == 0 || realpath(library.dli_fname, resolved) == nullptr)
    return {};
  std::string path = resolved;
  return path.substr(0, path.rfind('/') + 1) + name;
}

template <typename Function>
Function* functionOfModule(const char* name) {
  void* module = dlopen(modulePath().c_str(), RTLD_NOW | RTLD_LOCAL);
  return reinterpret_cast<Function*>(module != nullptr ? dlsym(module, name) : nullptr);
}

void* pluginEntry = nullptr;

Checked<> loadPlugin() {
  if (dlopen(MOKA_LLVM_LIBRARY, RTLD_NOW | RTLD_GLOBAL) == nullptr)
    return problem("-XX:LLVMPlugin needs the system's LLVM: {}", dlerror());
  std::error_code isReportedByOpen;
  void* plugin = dlopen(std::filesystem::absolute(flags::LLVMPlugin, isReportedByOpen).c_str(), RTLD_NOW);
  pluginEntry = plugin != nullptr ? dlsym(plugin, "llvmGetPassPluginInfo") : nullptr;
  if (pluginEntry == nullptr) return problem("-XX:LLVMPlugin cannot be loaded: {}", dlerror());
  return {};
}

// The system's LLVM destroys its static objects when the process exits, so no compilation may be under way then.
class EndingBeforeExit final : public BackEnd {
 public:
  explicit EndingBeforeExit(BackEnd* backEnd) : backEnd_(backEnd) {}

  Checked<> compile(const Graph& graph, const VmConfig& vm, CodeImage& image) override {
    std::lock_guard lock(inUse);
    if (hasEnded) return Problem{"the VM is exiting"};
    return backEnd_->compile(graph, vm, image);
  }

  static inline std::mutex inUse;
  static inline bool hasEnded = false;  // Under the mutex.

 private:
  std::unique_ptr<BackEnd> backEnd_;
};

using CheckPipelineFunction = void(const BackEndHost* host, Checked<>& result);

BackEndHost backEndHost() {
  return {.allocateCode = code_cache::allocate,
          .releaseCode = code_cache::release,
          .pointerCellFor = pointerCellFor,
          .isOutOfTime = limits::isOutOfTime,
          .notePass = [](std::string_view name) { crashContext.llvmPass = name; },
          .useAvx = static_cast<int>(flags::UseAVX),
          .verifies = flags::VerifyIR,
          .printsInput = flags::PrintLLVMInput,
          .printsOutput = flags::PrintLLVM,
          .pipeline = flags::LLVMPipeline,
          .plugin = pluginEntry};
}

}  // namespace

DisassembleFunction* llvmDisassembler() { return functionOfModule<DisassembleFunction>("mokaDisassemble"); }

bool hasLlvmModule() { return ::access(modulePath().c_str(), R_OK) == 0; }

std::string llvmModuleHeader() {
  std::string header(4096, '\0');
  DescriptorOwner file(open(modulePath().c_str(), O_RDONLY | O_CLOEXEC));
  header.resize(std::max<ssize_t>(read(file.get(), header.data(), header.size()), 0));
  return header;
}

Checked<> checkLlvmPipeline() {
  if (!flags::LLVMPlugin.empty()) MOKA_TRY(loadPlugin());
  if (flags::LLVMPipeline.empty() && flags::LLVMPlugin.empty()) return {};
  auto* check = functionOfModule<CheckPipelineFunction>("mokaCheckPipeline");
  if (check == nullptr) return problem("-XX:LLVMPipeline needs the LLVM back end: {}", dlerror());
  Checked<> valid;
  BackEndHost services = backEndHost();
  check(&services, valid);
  if (!valid) return problem("-XX:LLVMPipeline is not valid: {}", valid.error().message);
  return {};
}

// A segment that is not writable has no relocations, and so equals the file.
void releaseLlvmPages() {
  auto release = [](dl_phdr_info* module, size_t /*size*/, void* path) {
    if (*static_cast<std::string*>(path) != module->dlpi_name) return 0;
    for (const Elf64_Phdr& segment : std::span(module->dlpi_phdr, module->dlpi_phnum)) {
      if (segment.p_type != PT_LOAD || (segment.p_flags & PF_W) != 0) continue;
      uintptr_t start = module->dlpi_addr + segment.p_vaddr;
      uintptr_t intoPage = start % getpagesize();
      madvise(reinterpret_cast<void*>(start - intoPage), intoPage + segment.p_memsz, MADV_DONTNEED);
    }
    return 1;
  };
  std::string path = modulePath();
  if (!path.empty()) dl_iterate_phdr(release, &path);  // The empty name is the program's own.
}

void stopUsingSystemLlvm() {
  std::lock_guard lock(EndingBeforeExit::inUse);
  EndingBeforeExit::hasEnded = true;
}

BackEnd* newLlvmBackEnd() {
  auto* create = functionOfModule<NewBackEndFunction>(kNewBackEndSymbol);
  BackEndHost services = backEndHost();
  if (create != nullptr && pluginEntry == nullptr) return create(&services);
  if (create != nullptr) {
    std::lock_guard lock(EndingBeforeExit::inUse);
    return EndingBeforeExit::hasEnded ? nullptr : new EndingBeforeExit(create(&services));
  }
  host::print(stderr, fmt::format("Warning: methods will stay at level 3, as the LLVM back end cannot be loaded: {}\n",
                                  dlerror()));
  return nullptr;
}

}  // namespace moka::jit
