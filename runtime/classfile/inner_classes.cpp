#include "runtime/classfile/inner_classes.h"

#include "runtime/classfile/constant_pool.h"

namespace moka {

std::vector<InnerClass> innerClassRows(const Class* source) {
  if (source->pool == nullptr) return {};
  ByteReader reader(source->attribute("InnerClasses"));
  std::vector<InnerClass> rows(reader.u2());
  for (InnerClass& row : rows) row = {reader.u2(), reader.u2(), reader.u2(), reader.u2()};
  return rows;
}

std::optional<InnerClass> innerClassRow(const Class* source, const Class* klass) {
  for (const InnerClass& row : innerClassRows(source)) {
    if (row.inner != 0 && source->pool->text(row.inner) == klass->name) return row;
  }
  return std::nullopt;
}

}  // namespace moka
