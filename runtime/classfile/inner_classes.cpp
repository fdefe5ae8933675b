// Reads the rows of InnerClasses from the class file on demand. Nothing is kept in the Class.
#include "runtime/classfile/inner_classes.h"

#include "runtime/bytecode/constant_pool.h"
#include "runtime/classfile/class_lists.h"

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

std::vector<InnerClass> innerClassRows(const Class* source, std::string_view name) {
  std::vector<InnerClass> rows;
  for (Bytes row : rowsNaming(source, ClassList::InnerClasses, name)) {
    ByteReader reader(row);
    rows.push_back(readRow(reader));
  }
  return rows;
}

bool namesClass(const Class* source, uint16_t index, const Class* klass) {
  // A hidden class's name differs from the text in its pool, so its own entry is recognised by the index.
  if (source == klass && index == source->pool->thisIndex) return true;
  return index != 0 && source->pool->text(index) == klass->name;
}

std::optional<InnerClass> innerClassRow(const Class* source, const Class* klass) {
  ByteReader reader = tableOf(source);
  for (int count = reader.u2(); count > 0; count--) {
    InnerClass row = readRow(reader);
    if (namesClass(source, row.inner, klass)) return row;
  }
  return std::nullopt;
}

}  // namespace moka
