// The diagnostic command VM.native_memory. Nothing is tracked as it is allocated: each figure is read from the part of
// the VM that owns the memory, or from the system, when the command runs. The lines have the shape of HotSpot's.
#include <malloc.h>
#include <strings.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <optional>

#include "runtime/base/flags.h"
#include "runtime/code/code_cache.h"
#include "runtime/code/object_stack.h"
#include "runtime/link/unloading.h"
#include "runtime/object/class_group.h"
#include "runtime/object/heap.h"
#include "runtime/service/commands/command.h"
#include "runtime/thread/safepoint.h"
#include "runtime/thread/threads.h"

namespace moka::commands {
namespace {

struct Usage {
  size_t reserved = 0;
  size_t committed = 0;
};

struct Snapshot {
  Usage heap;
  Usage metadata;
  Usage stacks;
  Usage code;
  Usage malloced;
  size_t classCount = 0;
  size_t threadCount = 0;

  Usage total() const {
    Usage sum;
    for (Usage part : {heap, metadata, stacks, code, malloced}) {
      sum.reserved += part.reserved;
      sum.committed += part.committed;
    }
    return sum;
  }
};

// Asks from the top down, in steps, because only the top of the stack of the process's first thread is mapped.
size_t residentBytesOfStack(const OsThread& thread) {
  constexpr size_t kPagesPerStep = 16;
  const auto pageBytes = static_cast<size_t>(getpagesize());
  uintptr_t bottom = alignUp(thread.stackStart, pageBytes);
  size_t pages = 0;
  for (uintptr_t top = thread.stackEnd / pageBytes * pageBytes; top > bottom;) {
    size_t bytes = std::min(top - bottom, kPagesPerStep * pageBytes);
    top -= bytes;
    std::array<unsigned char, kPagesPerStep> states{};
    if (mincore(reinterpret_cast<void*>(top), bytes, states.data()) != 0) break;
    pages += std::ranges::count_if(states, [](unsigned char state) { return (state & 1) != 0; });
  }
  return pages * pageBytes;
}

void measureThreads(Thread& self, Snapshot& snapshot) {
  StopTheWorld world(self);
  for (Thread* thread : threads::all(world)) {
    snapshot.threadCount++;
    snapshot.stacks.reserved += thread->os.stackEnd - thread->os.stackStart;
    snapshot.stacks.committed += residentBytesOfStack(thread->os);
  }
}

Snapshot measure(Thread& self) {
  Snapshot snapshot;
  // The old generation may grow to the heap's limit, so the other spaces have addresses beyond that.
  size_t youngBytes = heap::barrier.youngEnd - heap::barrier.youngStart;
  snapshot.heap = {flags::MaxHeapSize + youngBytes + object_stack::kReservedBytes, collector->usage().committed};
  snapshot.metadata.reserved = snapshot.metadata.committed = Arena::totalBytes();
  snapshot.classCount = ClassGroup::addedClassCount() - unloadedClassCount();
  snapshot.code = {code_cache::capacity(), code_cache::usedBytes()};
  struct mallinfo2 allocator = mallinfo2();
  snapshot.malloced.reserved = snapshot.malloced.committed = allocator.uordblks + allocator.hblkhd;
  measureThreads(self, snapshot);
  return snapshot;
}

struct Scale {
  const char* name;
  size_t bytes;
};

Checked<Scale> parseScale(const std::string& text) {
  if (text == "1") return Scale{"", 1};
  for (Scale scale : {Scale{"B", 1}, Scale{"KB", 1 << 10}, Scale{"MB", 1 << 20}, Scale{"GB", 1 << 30}}) {
    if (strcasecmp(text.c_str(), scale.name) == 0 || strcasecmp((text + "B").c_str(), scale.name) == 0) return scale;
  }
  return problem("The scale must be B, KB, MB or GB, and not '{}'", text);
}

// Prints a snapshot. Each figure that differs from that of the earlier snapshot is followed by the difference.
class Report {
 public:
  Report(Invocation& call, Scale scale, const Snapshot& now, const Snapshot& earlier)
      : call_(call), scale_(scale), now_(now), earlier_(earlier) {}

  void print() {
    call_.print("\nNative Memory Tracking:\n\nTotal: {}\n\n", describe(now_.total(), earlier_.total()));
    printCategory("Java Heap", &Snapshot::heap, {"mmap: " + describe(&Snapshot::heap)});
    printCategory("Class", &Snapshot::metadata,
                  {"classes #" + count(&Snapshot::classCount), "mmap: " + describe(&Snapshot::metadata)});
    printCategory("Thread", &Snapshot::stacks,
                  {"thread #" + count(&Snapshot::threadCount), "stack: " + describe(&Snapshot::stacks)});
    printCategory("Code", &Snapshot::code, {"mmap: " + describe(&Snapshot::code)});
    printCategory("Other", &Snapshot::malloced,
                  {"malloc=" + figure(now_.malloced.committed, earlier_.malloced.committed, scale_)});
  }

 private:
  static std::string figure(size_t value, size_t earlier, Scale scale) {
    auto rounded = [&](size_t bytes) { return static_cast<int64_t>((bytes + scale.bytes / 2) / scale.bytes); };
    std::string text = fmt::format("{}{}", rounded(value), scale.name);
    int64_t change = rounded(value) - rounded(earlier);
    return change == 0 ? text : fmt::format("{} {:+}{}", text, change, scale.name);
  }

  std::string count(size_t Snapshot::*counter) const { return figure(now_.*counter, earlier_.*counter, {"", 1}); }

  std::string describe(Usage usage, Usage earlier) const {
    return fmt::format("reserved={}, committed={}", figure(usage.reserved, earlier.reserved, scale_),
                       figure(usage.committed, earlier.committed, scale_));
  }
  std::string describe(Usage Snapshot::*part) const { return describe(now_.*part, earlier_.*part); }

  void printCategory(std::string_view name, Usage Snapshot::*part, std::initializer_list<std::string> details) {
    call_.print("-{:>26} ({})\n", name, describe(part));
    for (const std::string& detail : details) call_.print("{:28}({})\n", "", detail);
    call_.print("\n");
  }

  Invocation& call_;
  Scale scale_;
  const Snapshot& now_;
  const Snapshot& earlier_;
};

Mutex baselineMutex{LockRank::Leaf};
std::optional<Snapshot> baseline;

Checked<> reportNativeMemory(Invocation& call) {
  constexpr const char* kActions[] = {"summary", "detail", "baseline", "summary.diff", "detail.diff"};
  if (std::ranges::count_if(kActions, [&](const char* action) { return call.isOn(action); }) > 1) {
    return problem("Give only one of summary, detail, baseline, summary.diff and detail.diff");
  }
  Scale scale = MOKA_TRY(parseScale(call.text("scale")));
  if (flags::NativeMemoryTracking == "off") {
    call.print("Native memory tracking is not enabled\n");
    return {};
  }
  Snapshot now = measure(call.self);
  std::lock_guard lock(baselineMutex);
  if (call.isOn("baseline")) {
    baseline = now;
    call.print("Baseline taken\n");
    return {};
  }
  bool compares = call.isOn("summary.diff") || call.isOn("detail.diff");
  std::optional<Snapshot> earlier = compares ? baseline : now;
  if (!earlier) {
    call.print("No baseline for comparison\n");
    return {};
  }
  Report(call, scale, now, *earlier).print();
  if (call.isOn("detail") || call.isOn("detail.diff")) call.print("Moka does not record where memory is allocated.\n");
  return {};
}

const Subscription kCommands(tableIsBeingFilled, [](Table& table) {
  table.add({.name = "VM.native_memory",
             .description = "Print the memory that each part of the VM has reserved and committed.",
             .run = reportNativeMemory,
             .parameters = {option("summary", Type::Boolean, "Print the figures, as by default", "false"),
                            option("baseline", Type::Boolean, "Remember the figures for summary.diff", "false"),
                            option("summary.diff", Type::Boolean, "Add the changes since the baseline", "false"),
                            option("detail", Type::Boolean, "The same as summary", "false"),
                            option("detail.diff", Type::Boolean, "The same as summary.diff", "false"),
                            option("scale", Type::String, "The unit: B, KB, MB or GB", "KB")},
             .impact = "Medium: it stops all threads to measure their stacks."});
});

}  // namespace
}  // namespace moka::commands
