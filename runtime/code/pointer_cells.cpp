#include "runtime/code/pointer_cells.h"

#include <unordered_map>
#include <unordered_set>

#include "runtime/base/low_memory.h"
#include "runtime/base/mutex.h"

namespace moka {
namespace {

Mutex mutex{LockRank::Tables};
Arena memory;
std::unordered_map<const void*, const void**> cellsByPointer;
std::unordered_set<const void*> cells;

}  // namespace

const void* const* pointerCellFor(const void* pointer) {
  std::lock_guard lock(mutex);
  const void**& cell = cellsByPointer[pointer];
  if (cell == nullptr) {
    cell = memory.make<const void*>();
    *cell = pointer;
    cells.insert(cell);
  }
  return cell;
}

bool isPointerCell(const void* address) {
  std::lock_guard lock(mutex);
  return cells.contains(address);
}

}  // namespace moka
