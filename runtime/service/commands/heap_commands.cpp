// The diagnostic commands that collect, describe or dump the heap.
#include "runtime/library/support.h"
#include "runtime/service/commands/command.h"
#include "runtime/service/heap_dump/heap_dump.h"

namespace moka::commands {
namespace {

// It collects even under -XX:+DisableExplicitGC, which is meant for the program's own calls.
Checked<> collect(Invocation& call) {
  collector->collectOnRequest(call.self, "Diagnostic Command");
  return {};
}

Checked<> runFinalizers(Invocation& call) {
  MOKA_TRY(orProblem(callStatic(call.self, classes.System, "runFinalization", "()V")));
  return {};
}

Checked<> printHistogram(Invocation& call) {
  call.output = collector->classHistogram(call.self, !call.isOn("-all"));
  return {};
}

// The lines have the shape of those of HotSpot's serial collector, which scripts parse.
Checked<> printHeap(Invocation& call) {
  auto [eden, survivor, old] = collector->description().byRole(collector->pools());
  auto printGeneration = [&](std::string_view name, size_t committed, size_t used) {
    call.print(" {:<20} total {}K, used {}K\n", name, committed >> 10, used >> 10);
  };
  auto printSpace = [&](std::string_view name, size_t committed, size_t used) {
    call.print("  {} space {}K, {:3}% used\n", name, committed >> 10, used * 100 / std::max<size_t>(committed, 1));
  };
  printGeneration("def new generation", eden.committed + survivor.committed, eden.used + survivor.used);
  printSpace("eden", eden.committed, eden.used);
  printSpace("from", survivor.committed, survivor.used);
  printSpace("to  ", survivor.committed, 0);
  printGeneration("tenured generation", old.committed, old.used);
  call.print(" Metaspace       used {0}K, committed {0}K\n", Arena::totalBytes() >> 10);
  return {};
}

Checked<> printFinalizerQueue(Invocation& call) {
  Thread& self = call.self;
  Class* histogram = MOKA_TRY(orProblem(library::bootClass(self, "java/lang/ref/FinalizerHistogram")));
  Handle rows = MOKA_TRY(orProblem(callStatic(self, histogram, "getFinalizerHistogram",
                                              "()[Ljava/lang/ref/FinalizerHistogram$Entry;")))
                    .asHandle();
  if (rows->length() == 0) {
    call.print("No instances waiting for finalization found\n");
    return {};
  }
  call.print("Unreachable instances waiting for finalization\n#instances  class name\n{:-<23}\n", "");
  for (int32_t i = 0; i < rows->length(); i++) {
    HandleScope scope(self);
    Handle row = library::getElement(self, rows, i);
    call.print("{:10}  {}\n", library::getField(self, row, "instanceCount").asInt(),
               library::textOf(library::getField(self, row, "className").asHandle()));
  }
  return {};
}

Checked<> dumpHeap(Invocation& call) {
  heap_dump::Request request{
      .path = call.text("filename"), .liveOnly = !call.isOn("-all"), .mayOverwrite = call.isOn("-overwrite")};
  if (call.has("-gz")) request.gzipLevel = MOKA_TRY(heap_dump::parseGzipLevel(call.text("-gz")));
  call.output = heap_dump::describeStart(request) + heap_dump::describeEnd(heap_dump::write(call.self, request));
  return {};
}

const Subscription kCommands(tableIsBeingFilled, [](Table& table) {
  constexpr const char* kWalksHeap = "High: it stops all threads to read the heap, and without -all collects it first.";
  constexpr Parameter kAll = option("-all", Type::Boolean, "Include the objects that are unreachable", "false");
  table.add({.name = "GC.run",
             .description = "Run a full collection.",
             .run = collect,
             .impact = "Medium: the pause grows with the live objects."});
  table.add({.name = "GC.run_finalization",
             .description = "Run the finalizers that are due, as System.runFinalization() does.",
             .run = runFinalizers,
             .impact = "Medium: it runs the program's finalizers.",
             .runsJava = true});
  table.add({.name = "GC.class_histogram",
             .description = "Print the number and size of each class's objects.",
             .run = printHistogram,
             .parameters = {kAll, option("-parallel", Type::Int, "Has no effect: one thread counts", "0")},
             .impact = kWalksHeap});
  table.add({.name = "GC.heap_info", .description = "Print the size and use of each space.", .run = printHeap});
  table.add({.name = "GC.finalizer_info",
             .description = "Count the objects that wait for their finalizer, by class.",
             .run = printFinalizerQueue,
             .runsJava = true});
  table.add({.name = "GC.heap_dump",
             .description = "Write the heap to a file in the HPROF format.",
             .run = dumpHeap,
             .parameters = {argument("filename", Type::String, "The file, relative to the VM's working directory"),
                            kAll, option("-gz", Type::Int, "Compress with gzip, from 1 (fastest) to 9 (smallest)"),
                            option("-overwrite", Type::Boolean, "Replace the file if it exists", "false")},
             .impact = kWalksHeap,
             .isForBean = false});
});

}  // namespace
}  // namespace moka::commands
