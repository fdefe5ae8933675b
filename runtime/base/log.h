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
  RedefineClass,
  CodeCache,
  Safepoint,
  Aot,
  AotMethods,
};

// A bit for each Tag that goes to at least one output.
inline uint32_t enabledTags = 0;

inline bool enabled(Tag tag) { return (enabledTags >> static_cast<int>(tag)) & 1; }
void setEnabled(Tag tag, bool on);  // Turns a kind of message on or off for stdout, as -verbose does.

// Applies what follows "-Xlog:", which is "disable", "async" or "[SELECTIONS][:[OUTPUT][:[DECORATORS][:OPTIONS]]]".
Checked<> configure(std::string_view setting);
// Opens the files that configure() has named.
Checked<> openFiles();
// Closes the files, and undoes every configure().
void reset();
// The text of -Xlog:help.
std::string help();

// The time since libjvm.so was loaded.
int64_t uptimeNanos();

// Formats a message, and writes it to each output that wants the tag. Call it through info().
void writeLine(Tag tag, fmt::string_view format, fmt::format_args args);

// Logs a message if its tag is enabled. The line has the tag's own level, which for most tags is "info".
template <typename... Args>
void info(Tag tag, fmt::format_string<Args...> format, Args&&... args) {
  if (enabled(tag)) writeLine(tag, format, fmt::make_format_args(args...));
}

}  // namespace moka::log
