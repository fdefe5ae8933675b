// Taking option strings apart.
#pragma once

#include <algorithm>
#include <string_view>

namespace moka {

// Removes and returns the text before the first `separator`, which is dropped.
inline std::string_view takeUntil(std::string_view& text, char separator) {
  std::string_view head = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(head.size() + 1, text.size()));
  return head;
}

inline bool listHas(std::string_view list, char separator, std::string_view item) {
  while (!list.empty()) {
    if (takeUntil(list, separator) == item) return true;
  }
  return false;
}

}  // namespace moka
