#include "runtime/object/contended_fields.h"

#include <optional>
#include <unordered_map>

#include "runtime/base/flags.h"
#include "runtime/object/annotations.h"

namespace moka {
namespace {

// Returns the name of the group in a @Contended annotation, which may be empty, or nothing if there is no such
// annotation.
std::optional<std::string_view> contentionGroup(const ConstantPool& pool, Attributes attributes) {
  std::optional<std::string_view> group;
  forEachAnnotation(pool, attributes, [&](std::string_view type, ByteReader values) {
    if (type != "Ljdk/internal/vm/annotation/Contended;") return;
    bool hasValue = values.u2() == 1;
    values.skip(2);  // Its name.
    bool isString = values.u1() == 's';
    int text = values.u2();
    group = hasValue && isString && pool.tag(text) == PoolTag::Utf8 ? pool.utf8(text) : "";
  });
  return group;
}

}  // namespace

FieldGroups groupInstanceFields(const Class* klass) {
  bool isObeyed = flags::EnableContended && (klass->isPrivileged || !flags::RestrictContended);
  FieldGroups groups;
  groups.isClassContended = isObeyed && contentionGroup(*klass->pool, klass->attributes);
  std::unordered_map<std::string_view, size_t> indexOfGroup;
  for (Field& field : klass->fields) {
    if (field.isStatic()) continue;
    std::optional<std::string_view> name;
    if (isObeyed && !field.isInjected) name = contentionGroup(*klass->pool, field.attributes);
    if (!name) {
      groups.plain.push_back(&field);
      continue;
    }
    size_t index = groups.contended.size();
    if (!name->empty()) index = indexOfGroup.try_emplace(*name, index).first->second;
    if (index == groups.contended.size()) groups.contended.emplace_back();
    groups.contended[index].push_back(&field);
  }
  return groups;
}

}  // namespace moka
