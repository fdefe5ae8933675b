#include "jit/workbench/method_table.h"

#include <fmt/core.h>

#include "runtime/object/method.h"

namespace moka::jit::workbench::report {

// The key has the address too, because several loaders may have methods of one name.
MethodId MethodTable::idOf(const Method& method) {
  if (auto known = idsByAddress_.find(&method); known != idsByAddress_.end()) return known->second;
  std::string name = method.shortName();
  auto [entry, isNew] =
      idsByKey_.try_emplace(fmt::format("{} {}{}", lowAddress(&method), name, method.descriptor), methods.size());
  if (isNew) methods.push_back({name, std::string(method.descriptor), method.codeLength, nullptr});
  return idsByAddress_[&method] = entry->second;
}

Site MethodTable::siteOf(const Method& method, int bci) { return {idOf(method), bci, method.lineAt(std::max(bci, 0))}; }

}  // namespace moka::jit::workbench::report
