// Decorates log lines, writes them, and rotates log files.
#include "runtime/base/log_output.h"

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <cstring>
#include <ctime>
#include <utility>

#include "runtime/base/check.h"
#include "runtime/base/flag_options.h"
#include "runtime/base/host.h"
#include "runtime/base/log.h"
#include "runtime/base/problem.h"
#include "runtime/base/text.h"

namespace moka::log {
namespace {

constexpr size_t kMaxFileCount = 1000;
constexpr int64_t kNanosPerMilli = 1'000'000;

int64_t nanosOf(timespec time) { return time.tv_sec * 1'000'000'000 + time.tv_nsec; }

timespec now(clockid_t clock = CLOCK_REALTIME) {
  timespec time;
  clock_gettime(clock, &time);
  return time;
}

std::string formatTime(const char* format, time_t seconds, decltype(localtime_r)* convert = localtime_r) {
  tm fields;
  char text[64];
  return {text, std::strftime(text, sizeof text, format, convert(&seconds, &fields))};
}

template <decltype(localtime_r)* Convert>
std::string isoTime() {
  timespec time = now();
  return fmt::format("{}.{:03}{}", formatTime("%FT%T", time.tv_sec, Convert), time.tv_nsec / kNanosPerMilli,
                     formatTime("%z", time.tv_sec, Convert));
}

std::string hostName() {
  char name[HOST_NAME_MAX + 1] = {};
  gethostname(name, HOST_NAME_MAX);
  return name;
}

struct Decorator {
  std::string_view name;
  std::string_view abbreviation;
  std::string (*text)();  // Null for "level" and "tags", whose text comes with each line.
};

// In the order in which a line shows them.
constexpr Decorator kDecorators[] = {
    {"time", "t", isoTime<localtime_r>},
    {"utctime", "utc", isoTime<gmtime_r>},
    {"uptime", "u", [] { return fmt::format("{:.3f}s", static_cast<double>(uptimeNanos()) / 1e9); }},
    {"timemillis", "tm", [] { return fmt::format("{}ms", nanosOf(now()) / kNanosPerMilli); }},
    {"uptimemillis", "um", [] { return fmt::format("{}ms", uptimeNanos() / kNanosPerMilli); }},
    {"timenanos", "tn", [] { return fmt::format("{}ns", nanosOf(now(CLOCK_MONOTONIC))); }},
    {"uptimenanos", "un", [] { return fmt::format("{}ns", uptimeNanos()); }},
    {"hostname", "hn", hostName},
    {"pid", "p", [] { return std::to_string(getpid()); }},
    {"tid", "ti", [] { return std::to_string(gettid()); }},
    {"level", "l", nullptr},
    {"tags", "tg", nullptr},
};

void replaceFirst(std::string& text, std::string_view pattern, std::string_view value) {
  if (size_t at = text.find(pattern); at != text.npos) text.replace(at, pattern.size(), value);
}

bool isRegularFile(const std::string& path) {
  struct stat status;
  return lstat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode);
}

}  // namespace

Output::Output(std::string_view name) : name_(name) { MOKA_CHECK(setDecorators("")); }

Checked<> Output::setDecorators(std::string_view list) {
  if (list.empty()) list = "uptime,level,tags";
  uint32_t chosen = 0;
  while (!list.empty() && list != "none") {
    std::string_view name = takeUntil(list, ',');
    const Decorator* row = std::ranges::find_if(
        kDecorators, [&](const Decorator& known) { return known.name == name || known.abbreviation == name; });
    if (row == std::end(kDecorators)) return problem("'{}' is not a decorator", name);
    chosen |= 1U << (row - kDecorators);
  }
  decorators_ = chosen;
  return {};
}

Checked<> Output::setRotation(std::string_view options) {
  while (!options.empty()) {
    std::string_view value = takeUntil(options, ',');
    std::string_view key = takeUntil(value, '=');
    if (key != "filecount" && key != "filesize") return problem("'{}' is neither filecount nor filesize", key);
    std::optional<size_t> number = flags::parseSize(value);
    bool isCount = key == "filecount";
    if (!number || (isCount && *number > kMaxFileCount)) return problem("'{}' is not a valid {}", value, key);
    if (isCount) {
      fileCount_ = *number;
    } else {
      fileSize_ = *number;
    }
  }
  return {};
}

bool Output::openFile(const char* mode) {
  FILE* file = std::fopen(path_.c_str(), mode);
  if (file != nullptr) file_.reset(file);
  return file != nullptr;
}

Checked<> Output::open() {
  if (!name_.starts_with("file=")) return {};
  path_ = name_.substr(std::strlen("file="));
  replaceFirst(path_, "%p", std::to_string(getpid()));
  replaceFirst(path_, "%t", formatTime("%F_%H-%M-%S", now().tv_sec));
  if (fileCount_ > 0 && isRegularFile(path_)) archive();
  if (!openFile("we")) return problem("cannot open '{}': {}", path_, std::strerror(errno));
  if (!isRegularFile(path_)) fileCount_ = 0;  // A device or a pipe, such as /dev/stdout, cannot be rotated.
  return {};
}

// Renames the active file to PATH.N. N is the first number that is unused, or else that of the oldest archive, which is
// thereby replaced.
void Output::archive() {
  std::string target;
  int64_t oldest = INT64_MAX;
  for (size_t number = 0; number < fileCount_ && oldest > 0; number++) {
    std::string candidate = fmt::format("{}.{:0{}}", path_, number, std::to_string(fileCount_ - 1).size());
    struct stat status;
    int64_t modified = stat(candidate.c_str(), &status) == 0 ? nanosOf(status.st_mtim) : 0;
    if (modified >= oldest) continue;
    oldest = modified;
    target = candidate;
  }
  if (std::rename(path_.c_str(), target.c_str()) != 0 && file_ != nullptr) warnOnce(errno);
}

void Output::write(std::string_view level, std::string_view lineTags, std::string_view message) {
  std::string line;
  for (const Decorator& row : kDecorators) {
    if ((decorators_ >> (&row - kDecorators) & 1) == 0) continue;
    line += fmt::format("[{}]", row.text != nullptr ? row.text() : row.name == "level" ? level : lineTags);
  }
  line += fmt::format("{}{}\n", line.empty() ? "" : " ", message);
  if (file_ != nullptr) {
    writeToFile(line);
  } else {
    host::print(name_ == "stderr" ? stderr : stdout, line);
  }
}

// Writes a line, and rotates the file once it has reached its size. A failure does not stop the log, since a full disk
// may get room again.
void Output::writeToFile(std::string_view line) {
  if (int error = host::write(file_.get(), line); error != 0) return warnOnce(error);
  written_ += line.size();
  if (fileCount_ == 0 || fileSize_ == 0 || written_ < fileSize_) return;
  written_ = 0;
  archive();
  if (!openFile("ae")) warnOnce(errno);
}

void Output::warnOnce(int error) {
  if (std::exchange(hasWarned_, true)) return;
  host::warn(fmt::format("cannot write the log '{}': {}", path_, host::describeWriteError(error)));
}

}  // namespace moka::log
