// Writes the lines of the perf map. The file is created when the first line is added.
#include "runtime/base/perf_map.h"

#include <fmt/core.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstring>

#include "runtime/base/host.h"
#include "runtime/base/own_file.h"

namespace moka {
namespace {

std::string mapPath() { return fmt::format("/tmp/perf-{}.map", getpid()); }

void warnOnce(int error) {
  static std::atomic_flag hasWarned;
  if (hasWarned.test_and_set()) return;
  bool isForeign = error == ELOOP || error == EPERM;
  host::warn(fmt::format("-XX:+PerfMap cannot write {}: {}", mapPath(),
                         isForeign ? "it is a link, or no regular file of this user" : std::strerror(error)));
}

FILE* openMap() {
  int file = openOwnFile(mapPath().c_str());
  if (file >= 0) return fdopen(file, "w");
  warnOnce(errno);
  return nullptr;
}

}  // namespace

void addToPerfMap(uint32_t start, size_t bytes, std::string_view name) {
  static FILE* const kMap = openMap();
  if (kMap == nullptr) return;
  if (int error = host::write(kMap, fmt::format("{:x} {:x} {}\n", start, bytes, name)); error != 0) warnOnce(error);
}

}  // namespace moka
