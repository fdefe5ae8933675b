// The -Xlog and -verbose output, in lines such as "[0.012s][info][gc] Pause Young".
#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <string>
#include <string_view>

#include "runtime/base/result.h"

namespace moka::log {

// The kinds of message. Each has a tag set and a level.
enum class Tag : uint8_t {
  Gc,
  GcInit,
  GcStart,
  GcPhases,
  GcPromotion,
  GcHeap,
  GcPools,
  GcMetaspace,
  GcCpu,
  GcTenuring,
  GcAgeTable,
  GcFreeLists,
  GcHistogram,
  GcExit,
  ClassLoad,
  ClassInit,
  ClassUnload,
  CodeCache,
  Safepoint,
};

inline uint32_t enabledTags = 0;

inline bool enabled(Tag tag) { return (enabledTags >> static_cast<int>(tag)) & 1; }
void setEnabled(Tag tag, bool on);  // On standard output, as -verbose does.

// Applies what follows "-Xlog:", which is "disable", "async" or "[SELECTIONS][:[OUTPUT][:[DECORATORS][:OPTIONS]]]".
Checked<> configure(std::string_view setting);
// Opens the files that configure() has named.
Checked<> openFiles();
// Closes them, and undoes every configure().
void reset();
std::string help();

// The time since libjvm.so was loaded.
int64_t uptimeNanos();

void writeLine(Tag tag, fmt::string_view format, fmt::format_args args);

// At the level of the tag, which for most is info.
template <typename... Args>
void info(Tag tag, fmt::format_string<Args...> format, Args&&... args) {
  if (enabled(tag)) writeLine(tag, format, fmt::make_format_args(args...));
}

}  // namespace moka::log
