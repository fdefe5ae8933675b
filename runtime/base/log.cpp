#include "runtime/base/log.h"

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <cstdio>
#include <cstring>

namespace moka::log {
namespace {

struct Channel {
  std::string_view selector;
  const char* label;
  FILE* output = nullptr;  // Null is standard output.
};

// In the order of Tag.
Channel channels[] = {
    {"gc", "gc"}, {"class+load", "class,load"}, {"class+init", "class,init"}, {"safepoint", "safepoint"}};

const auto startTime = std::chrono::steady_clock::now();

// Removes and returns the text before the first `separator`, which is dropped.
std::string_view takeUntil(std::string_view& text, char separator) {
  std::string_view head = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(head.size() + 1, text.size()));
  return head;
}

// Adds the channels that "TAG[*][=LEVEL]" names to one of the two masks.
std::string select(std::string_view selection, uint32_t& turnOn, uint32_t& turnOff) {
  std::string_view tags = takeUntil(selection, '=');
  std::string_view level = selection.empty() ? "info" : selection;
  bool isQuiet = level == "off" || level == "error" || level == "warning";
  if (!isQuiet && level != "info" && level != "debug" && level != "trace") {
    return fmt::format("'{}' is not a log level", level);
  }
  bool isPrefix = tags.ends_with('*');
  if (isPrefix) tags.remove_suffix(1);

  uint32_t matched = 0;
  for (size_t i = 0; i < std::size(channels); i++) {
    std::string_view selector = channels[i].selector;
    if (tags == "all" || selector == tags || (isPrefix && selector.starts_with(tags))) matched |= 1U << i;
  }
  if (matched == 0 && !isQuiet) {
    return fmt::format("'{}' is not one of the tags gc, class+load, class+init, safepoint and all", tags);
  }
  (isQuiet ? turnOff : turnOn) |= matched;
  return "";
}

}  // namespace

void setEnabled(Tag tag, bool on) {
  uint32_t bit = 1U << static_cast<int>(tag);
  enabledTags = on ? enabledTags | bit : enabledTags & ~bit;
}

std::string configure(std::string_view setting) {
  if (setting == "disable") {
    enabledTags = 0;
    return "";
  }
  std::string_view selections = takeUntil(setting, ':');
  std::string_view destination = takeUntil(setting, ':');
  if (!setting.empty()) return "decorators and output options are not supported";

  uint32_t turnOn = 0;
  uint32_t turnOff = 0;
  if (selections.empty()) selections = "all";
  while (!selections.empty()) {
    if (std::string error = select(takeUntil(selections, ','), turnOn, turnOff); !error.empty()) return error;
  }

  FILE* output = destination == "stderr" ? stderr : nullptr;
  if (!destination.empty() && destination != "stdout" && destination != "stderr") {
    std::string path(destination.substr(destination.starts_with("file=") ? 5 : 0));
    output = std::fopen(path.c_str(), "ae");
    if (!output) return fmt::format("cannot open '{}': {}", path, std::strerror(errno));
  }
  for (size_t i = 0; i < std::size(channels); i++) {
    if ((turnOn >> i) & 1) channels[i].output = output;
  }
  enabledTags = (enabledTags | turnOn) & ~turnOff;
  return "";
}

int64_t uptimeNanos() { return std::chrono::nanoseconds(std::chrono::steady_clock::now() - startTime).count(); }

void writeLine(Tag tag, fmt::string_view format, fmt::format_args args) {
  const Channel& channel = channels[static_cast<int>(tag)];
  FILE* output = channel.output ? channel.output : stdout;
  std::fprintf(output, "[%.3fs][info][%s] %s\n", static_cast<double>(uptimeNanos()) / 1e9, channel.label,
               fmt::vformat(format, args).c_str());
  std::fflush(output);
}

}  // namespace moka::log
