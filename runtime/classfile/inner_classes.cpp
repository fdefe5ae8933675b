#include "runtime/classfile/inner_classes.h"

#include "runtime/classfile/constant_pool.h"

namespace moka {
namespace {

ByteReader tableOf(const Class* source) { return ByteReader(source->attribute("InnerClasses")); }

InnerClass readRow(ByteReader& reader) { return {reader.u2(), reader.u2(), reader.u2(), reader.u2()}; }

}  // namespace

std::vector<InnerClass> innerClassRows(const Class* source) {
  ByteReader reader = tableOf(source);
  std::vector<InnerClass> rows(reader.u2());
  for (InnerClass& row : rows) row = readRow(reader);
  return rows;
}

std::optional<InnerClass> innerClassRow(const Class* source, const Class* klass) {
  ByteReader reader = tableOf(source);
  for (int count = reader.u2(); count > 0; count--) {
    InnerClass row = readRow(reader);
    if (row.inner != 0 && source->pool->text(row.inner) == klass->name) return row;
  }
  return std::nullopt;
}

}  // namespace moka
