#include "runtime/object/layout_drawing.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>

#include "runtime/base/flags.h"
#include "runtime/base/host.h"
#include "runtime/base/text.h"
#include "runtime/bytecode/descriptor.h"
#include "runtime/object/heap.h"

namespace moka {
namespace {

bool isAsked(const Class* klass) {
  for (std::string_view patterns = flags::PrintFieldLayout; !patterns.empty();) {
    std::string pattern(takeUntil(patterns, ','));
    std::ranges::replace(pattern, '/', '.');
    std::string name = klass->externalName();
    std::ranges::replace(name, '/', '.');  // A hidden class's name contains a slash.
    if (matchesWildcards(pattern, name)) return true;
  }
  return false;
}

std::vector<const Field*> instanceFieldsByOffset(const Class* klass) {
  std::vector<const Field*> fields;
  for (; klass != nullptr; klass = klass->super) {
    for (const Field& field : klass->fields) {
      if (!field.isStatic()) fields.push_back(&field);
    }
  }
  std::ranges::sort(fields, {}, &Field::offset);
  return fields;
}

}  // namespace

void drawLayoutIfAsked(const Class* klass) {
  if (!isAsked(klass) || klass->isInterface()) return;
  std::string rows;
  int64_t end = 0;
  int64_t padding = 0;
  auto addRow = [&](int64_t size, std::string_view content) {
    rows += fmt::format("{:8} {:5}  {}\n", end, size, content);
    end += size;
  };
  auto padTo = [&](int64_t offset) {
    padding += offset - end;
    if (offset > end) addRow(offset - end, "(padding)");
  };
  addRow(Object::kClassOffset, "(header: hash, age and lock)");
  addRow(Object::kHeaderSize - Object::kClassOffset, "(header: class)");
  for (const Field* field : instanceFieldsByOffset(klass)) {
    padTo(field->offset);
    addRow(heap::sizeOf(field->type),
           fmt::format("{} {}.{}{}", externalTypeName(field->descriptor), field->holder->externalName(), field->name,
                       field->isInjected ? " (added by the VM)" : ""));
  }
  padTo(klass->instanceSize);
  std::string text = fmt::format("{}: {} bytes, {} of them padding\n  offset  size\n{}", klass->externalName(),
                                 klass->instanceSize, padding, rows);
  host::printPastHook(stdout, text);
}

}  // namespace moka
