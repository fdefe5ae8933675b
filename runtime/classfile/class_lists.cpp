// A short list is scanned. A long one is searched through an array of its row numbers, sorted by name.
#include "runtime/classfile/class_lists.h"

#include <algorithm>
#include <numeric>

#include "runtime/bytecode/constant_pool.h"
#include "runtime/object/class_group.h"

namespace moka {
namespace {

constexpr size_t kMostRowsWithoutIndex = 64;

struct ListFormat {
  std::string_view attribute;
  size_t rowBytes;
};

// In the order of ClassList.
constexpr ListFormat kFormats[] = {{"InnerClasses", 8}, {"NestMembers", 2}, {"PermittedSubclasses", 2}};
static_assert(std::size(kFormats) == std::extent_v<decltype(Class::rowsByName)>);

}  // namespace

std::vector<Bytes> rowsNaming(const Class* owner, ClassList list, std::string_view name) {
  const ListFormat& format = kFormats[static_cast<int>(list)];
  Bytes table = owner->attribute(format.attribute);
  size_t count = table.size() < 2 ? 0 : std::min<size_t>(readU2(table.data()), (table.size() - 2) / format.rowBytes);
  auto rowAt = [&](size_t row) { return table.subspan(2 + row * format.rowBytes, format.rowBytes); };
  auto nameAt = [&](size_t row) {
    int entry = readU2(rowAt(row).data());
    return owner->pool->tag(entry) == PoolTag::Class ? owner->pool->text(entry) : std::string_view();
  };

  std::vector<Bytes> found;
  if (count <= kMostRowsWithoutIndex) {
    for (size_t row = 0; row < count; row++) {
      if (nameAt(row) == name) found.push_back(rowAt(row));
    }
    return found;
  }
  Low<uint16_t>& index = owner->rowsByName[static_cast<int>(list)];
  if (index == nullptr) {  // No lock is needed: threads that race here build equal indexes.
    std::span<uint16_t> rows = owner->group->arena.array<uint16_t>(count);
    std::iota(rows.begin(), rows.end(), 0);
    std::ranges::stable_sort(rows, {}, nameAt);
    index = rows.data();
  }
  std::span<uint16_t> sorted(index.get(), count);
  auto row = std::ranges::lower_bound(sorted, name, {}, nameAt);
  for (; row != sorted.end() && nameAt(*row) == name; ++row) found.push_back(rowAt(*row));
  return found;
}

}  // namespace moka
