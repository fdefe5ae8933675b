// Records how busy the process and the machine are, as shares of all the machine's processors.
#include <sys/times.h>

#include <algorithm>
#include <fstream>

#include "runtime/base/log.h"
#include "runtime/service/recorder/sources.h"

namespace moka::recorder {
namespace {

constexpr int64_t kPeriodNanos = 1'000'000'000;

// Times in the kernel's clock ticks.
struct Reading {
  int64_t user = 0;
  int64_t system = 0;
  int64_t machineBusy = 0;
  int64_t machineTotal = 0;  // Stays 0 without /proc.
};

Reading read() {
  constexpr int kColumns = 8, kIdleColumn = 3, kWaitingColumn = 4;  // Of the first line of /proc/stat: see proc(5).
  tms process{};
  times(&process);
  Reading reading{process.tms_utime, process.tms_stime};
  std::ifstream stat("/proc/stat");
  std::string label;
  stat >> label;
  int64_t ticks = 0;
  for (int column = 0; column < kColumns && stat >> ticks; column++) {
    reading.machineTotal += ticks;
    if (column != kIdleColumn && column != kWaitingColumn) reading.machineBusy += ticks;
  }
  return reading;
}

}  // namespace

void recordCpuLoadIfDue() {
  static Reading last;
  static int64_t lastNanos = INT64_MIN / 2;
  int64_t now = log::uptimeNanos();
  if (now - lastNanos < kPeriodNanos) return;
  Reading before = std::exchange(last, read());
  bool followsPause = now - std::exchange(lastNanos, now) > 10 * kPeriodNanos;  // As between two recordings.
  if (followsPause || last.machineTotal <= before.machineTotal) return;
  auto share = [&](int64_t Reading::*part) {
    auto total = static_cast<float>(last.machineTotal - before.machineTotal);
    return std::clamp(static_cast<float>(last.*part - before.*part) / total, 0.0F, 1.0F);
  };
  record(Type::CpuLoad, now, share(&Reading::user), share(&Reading::system), share(&Reading::machineBusy));
}

}  // namespace moka::recorder
