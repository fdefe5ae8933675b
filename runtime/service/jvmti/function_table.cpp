#include "runtime/service/jvmti/function_table.h"

#include <algorithm>

namespace moka::jvmti {
namespace {

// On x86-64 a function may ignore its arguments, so this one fits every entry.
jvmtiError notAvailable() { return JVMTI_ERROR_NOT_AVAILABLE; }

FunctionTable filledTable() {
  FunctionTable table{};
  auto* entries = reinterpret_cast<jvmtiError (**)()>(static_cast<jvmtiInterface_1_*>(&table));
  std::fill_n(entries, sizeof(jvmtiInterface_1_) / sizeof(void*), notAvailable);
  tableIsBeingFilled.announce(table);
  return table;
}

}  // namespace

FunctionTable& functionTable() {
  static FunctionTable table = filledTable();
  return table;
}

}  // namespace moka::jvmti
