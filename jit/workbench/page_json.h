// Helpers for the JSON in the report's page. Most of it is tables, with an array for each row.
#pragma once

#include <nlohmann/json.hpp>

namespace moka::jit::workbench::report {

using Json = nlohmann::json;

template <typename... Cells>
Json row(const Cells&... cells) {
  Json array = Json::array();
  (array.push_back(cells), ...);
  return array;
}

template <typename Items, typename ToJson>
Json rows(const Items& items, ToJson toJson) {
  Json array = Json::array();
  for (const auto& item : items) array.push_back(toJson(item));
  return array;
}

}  // namespace moka::jit::workbench::report
