// Small helpers for the text of options: lists, wildcards and %p.
#pragma once

#include <fnmatch.h>
#include <unistd.h>

#include <algorithm>
#include <string>
#include <string_view>

namespace moka {

// Returns the text before the first `separator`, and removes both from `text`. Without a separator, takes all of it.
inline std::string_view takeUntil(std::string_view& text, char separator) {
  std::string_view head = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(head.size() + 1, text.size()));
  return head;
}

// Whether `item` is one of the items of a list such as "a,b,c".
inline bool listHas(std::string_view list, char separator, std::string_view item) {
  while (!list.empty()) {
    if (takeUntil(list, separator) == item) return true;
  }
  return false;
}

// Matches as the shell does: * stands for any text, ? for any character, and [...] for one of a set.
inline bool matchesWildcards(std::string_view pattern, std::string_view text) {
  return fnmatch(std::string(pattern).c_str(), std::string(text).c_str(), FNM_NOESCAPE) == 0;
}

// Replaces %p by the process id, and %% by a percent sign.
inline std::string withProcessId(std::string_view pattern) {
  std::string text;
  while (!pattern.empty()) {
    bool isId = pattern.starts_with("%p");
    text += isId ? std::to_string(getpid()) : std::string(1, pattern[0]);
    pattern.remove_prefix(isId || pattern.starts_with("%%") ? 2 : 1);
  }
  return text;
}

}  // namespace moka
