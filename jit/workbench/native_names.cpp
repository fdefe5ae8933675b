#include "jit/workbench/native_names.h"

#include <backtrace.h>
#include <cxxabi.h>
#include <dlfcn.h>

#include <filesystem>
#include <memory>

namespace moka::jit::workbench {
namespace {

// Leaves out all that is in brackets, the type of the result, and the VM's own namespace.
std::string shortened(std::string_view whole) {
  std::string name;
  int depth = 0;
  for (char c : whole) {
    if (depth == 0 && c == '(' && !name.empty() && !name.ends_with("::") && !name.ends_with(' ')) break;
    if (c == '<' || c == '(') depth++;
    if (depth == 0) name += c;
    if ((c == '>' || c == ')') && depth > 0) depth--;
  }
  if (size_t space = name.rfind(' '); space != name.npos && name.find("operator") == name.npos)
    name.erase(0, space + 1);
  for (size_t gap = 0; (gap = name.find("::::")) != name.npos;) name.erase(gap, 2);
  for (std::string_view prefix : {"moka::", "::"}) {
    if (name.starts_with(prefix)) name.erase(0, prefix.size());
  }
  return name;
}

std::string symbolAt(uintptr_t address) {
  auto ignoreError = [](void* /*data*/, const char* /*message*/, int /*number*/) {};
  auto keep = [](void* result, uintptr_t /*address*/, const char* symbol, uintptr_t /*start*/, uintptr_t /*size*/) {
    if (symbol != nullptr) *static_cast<std::string*>(result) = symbol;
  };
  static backtrace_state* const kTables = backtrace_create_state(nullptr, 1, ignoreError, nullptr);
  std::string symbol;
  backtrace_syminfo(kTables, address, keep, ignoreError, &symbol);
  return symbol;
}

}  // namespace

std::string nameOfNativeCode(uintptr_t address) {
  if (std::string symbol = symbolAt(address); !symbol.empty()) {
    std::unique_ptr<char, decltype(&std::free)> plain(abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr),
                                                      std::free);
    return plain != nullptr && symbol.starts_with("_Z") ? shortened(plain.get()) : symbol;
  }
  Dl_info library{};
  if (dladdr(reinterpret_cast<void*>(address), &library) == 0) return {};
  if (library.dli_sname != nullptr) return library.dli_sname;
  return "[" + std::filesystem::path(library.dli_fname).filename().string() + "]";
}

}  // namespace moka::jit::workbench
