// Takes a dump on request, and at the moments that the HeapDump flags name.
#include "runtime/service/heap_dump/heap_dump.h"

#include <filesystem>

#include "runtime/base/host.h"
#include "runtime/base/log.h"
#include "runtime/base/problem.h"
#include "runtime/base/text.h"
#include "runtime/link/out_of_memory.h"
#include "runtime/object/events.h"
#include "runtime/object/heap_history.h"
#include "runtime/service/heap_dump/hprof_records.h"
#include "runtime/thread/safepoint.h"

namespace moka::heap_dump {
namespace {

// The file for the next dump that a flag asks for. Those after the first get a number, as in java_pid42.hprof.1.
std::string nextPath(const WorldStopped& /*world*/) {
  static int earlierDumps = 0;
  std::filesystem::path path = withProcessId(flags::HeapDumpPath);
  if (std::error_code ignored; path.empty() || std::filesystem::is_directory(path, ignored)) {
    path /= withProcessId(flags::HeapDumpGzipLevel > 0 ? "java_pid%p.hprof.gz" : "java_pid%p.hprof");
  }
  int number = earlierDumps++;
  return number == 0 ? path.string() : fmt::format("{}.{}", path.string(), number);
}

void dumpForFlag(const WorldStopped& world, bool isOutOfMemory) {
  Request request{.path = nextPath(world),
                  .liveOnly = false,
                  .gzipLevel = static_cast<int>(flags::HeapDumpGzipLevel),
                  .isOutOfMemory = isOutOfMemory};
  host::print(stdout, describeStart(request));
  host::print(stdout, describeEnd(write(*Thread::current(), request)));
}

const Subscription kOnOutOfMemory(firstOutOfMemory, [](Thread& self, std::string_view message) {
  if (!flags::HeapDumpOnOutOfMemoryError) return;
  StopTheWorld world(self);
  host::print(stdout, fmt::format("java.lang.OutOfMemoryError: {}\n", message));
  dumpForFlag(world, true);
});

const Subscription kBeforeFullCollection(events::fullCollectionDue, [](const WorldStopped& world) {
  if (flags::HeapDumpBeforeFullGC) dumpForFlag(world, false);
});

const Subscription kAfterCollection(events::collectionEnded,
                                    [](const WorldStopped& world, const CollectionReport& report) {
                                      if (flags::HeapDumpAfterFullGC && report.kind == CollectionKind::Full)
                                        dumpForFlag(world, false);
                                    });

}  // namespace

// The file comes first, so that a bad path costs no collection.
Checked<Summary> write(Thread& self, const Request& request) {
  int64_t start = log::uptimeNanos();
  StopTheWorld world(self);
  DumpFile file;
  MOKA_TRY(file.create(request.path, request.mayOverwrite, request.gzipLevel));
  if (request.liveOnly) collector->collectFull(self, "Heap Dump Initiated GC");
  HprofWriter writer(file);
  size_t shortenedArrays = writeRecords(world, writer, request.isOutOfMemory ? &self : nullptr);
  writer.flush();
  uint64_t bytes = MOKA_TRY(file.finish());
  return Summary{bytes, log::uptimeNanos() - start, shortenedArrays};
}

Checked<int> parseGzipLevel(std::string_view text) {
  if (text.size() == 1 && text[0] >= '1' && text[0] <= '9') return text[0] - '0';
  return problem("Compression level out of range (1-9): {}", text);
}

std::string describeStart(const Request& request) { return fmt::format("Dumping heap to {} ...\n", request.path); }

std::string describeEnd(Checked<Summary> outcome) {
  if (!outcome) return outcome.error().message + "\n";
  const Summary& summary = outcome.value();
  std::string text = fmt::format("Heap dump file created [{} bytes in {:.3f} secs]\n", summary.bytes,
                                 static_cast<double>(summary.nanos) / 1e9);
  if (summary.shortenedArrays == 0) return text;
  return text + fmt::format("Arrays that were cut to the format's limit of 4 GB: {}\n", summary.shortenedArrays);
}

}  // namespace moka::heap_dump
