// The table behind types.h.
#pragma once

#include <map>

#include "runtime/service/recorder/types.h"

namespace moka::recorder {

struct TypeInfo {
  const char* name;
  const char* label = nullptr;
  std::vector<FieldInfo> fields{};
  std::vector<const char*> category{};  // For an event: the folders in which a reader lists it.
};

const std::map<Type, TypeInfo>& typeTable();

}  // namespace moka::recorder
