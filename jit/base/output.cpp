#include "jit/base/output.h"

#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <mutex>

#include "runtime/base/flags.h"
#include "runtime/base/host.h"
#include "runtime/base/mutex.h"
#include "runtime/base/text.h"
#include "runtime/heap/strings.h"
#include "runtime/object/method.h"

namespace moka::jit {
namespace {

Mutex printingMutex(LockRank::Leaf);
bool hasPrintingEnded = false;

}  // namespace

std::string standardText(std::string_view text) {
  if (std::ranges::all_of(text, [](char c) { return c > 0; })) return std::string(text);
  std::u16string chars = decodeUtf8(text);
  for (size_t i = 0; i < chars.size(); i++) {
    if ((chars[i] & 0xFC00) == 0xD800 && (chars[i + 1] & 0xFC00) == 0xDC00) {
      i++;
    } else if ((chars[i] & 0xF800) == 0xD800) {
      chars[i] = u'\uFFFD';
    }
  }
  return std::filesystem::path(chars).string();  // The standard library's conversion from UTF-16.
}

void printText(std::string_view text) {
  std::string standard = standardText(text);
  std::lock_guard lock(printingMutex);
  if (hasPrintingEnded) return;
  host::printPastHook(stdout, standard);
}

void endPrinting() {
  std::lock_guard lock(printingMutex);
  hasPrintingEnded = true;
}

bool matchesPrintFilter(const Method& method) {
  return flags::PrintFilter.empty() || matchesWildcards(flags::PrintFilter, standardText(method.shortName()));
}

}  // namespace moka::jit
