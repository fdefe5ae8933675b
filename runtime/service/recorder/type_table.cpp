#include "runtime/service/recorder/type_table.h"

namespace moka::recorder {
namespace {

using enum Type;

constexpr FieldInfo kStart{"startTime", Long, "Start Time", Unit::Tick};
constexpr FieldInfo kDuration{"duration", Long, "Duration", Unit::Ticks};
constexpr FieldInfo kThread{"eventThread", Type::Thread, "Event Thread"};
constexpr FieldInfo kStack{"stackTrace", StackTrace, "Stack Trace"};
constexpr FieldInfo kValue{"value", String, nullptr};
constexpr FieldInfo kName{"name", String, "Name"};
constexpr FieldInfo kSymbolicName{"name", Symbol, "Name"};
constexpr FieldInfo kLoader{"classLoader", ClassLoader, "Class Loader"};
constexpr FieldInfo kModifiers{"modifiers", Int, "Modifiers"};
constexpr FieldInfo kHidden{"hidden", Boolean, "Hidden"};
constexpr FieldInfo kMethod{"method", Type::Method, "Method"};
constexpr FieldInfo kLine{"lineNumber", Int, "Line Number"};
constexpr FieldInfo kGcId{"gcId", Int, "GC Identifier"};
constexpr FieldInfo kCompileId{"compileId", Int, "Compilation Identifier"};
constexpr FieldInfo kCompiler{"compiler", CompilerType, "Compiler"};
constexpr FieldInfo kMonitorClass{"monitorClass", Type::Class, "Monitor Class"};
constexpr FieldInfo kAddress{"address", Long, "Address", Unit::Address};
constexpr FieldInfo kSampledThread{"sampledThread", Type::Thread, "Thread"};
constexpr FieldInfo kState{"state", ThreadState, "Thread State"};
constexpr FieldInfo kJavaThread{"thread", Type::Thread, "Java Thread"};

constexpr const char* kVm = "Java Virtual Machine";
constexpr const char* kApplication = "Java Application";

// clang-format off
std::map<Type, TypeInfo> makeTable() {
  return {
      {Boolean, {"boolean"}},
      {Short, {"short"}},
      {Int, {"int"}},
      {Long, {"long"}},
      {Float, {"float"}},
      {String, {"java.lang.String"}},

      {Label, {"jdk.jfr.Label", nullptr, {kValue}}},
      {Category, {"jdk.jfr.Category", nullptr, {{"value", String, nullptr, Unit::None, true}}}},
      {ContentType, {"jdk.jfr.ContentType"}},
      {Timestamp, {"jdk.jfr.Timestamp", nullptr, {kValue}}},
      {Timespan, {"jdk.jfr.Timespan", nullptr, {kValue}}},
      {DataAmount, {"jdk.jfr.DataAmount", nullptr, {kValue}}},
      {MemoryAddress, {"jdk.jfr.MemoryAddress"}},
      {Percentage, {"jdk.jfr.Percentage"}},
      {Unsigned, {"jdk.jfr.Unsigned"}},

      {StackFrame, {"jdk.types.StackFrame", "Stack Frame",
          {kMethod, kLine, {"bytecodeIndex", Int, "Bytecode Index"}, {"type", FrameType, "Frame Type"}}}},
      {VirtualSpace, {"jdk.types.VirtualSpace", "Space",
          {{"start", Long, "Start", Unit::Address},
           {"committedEnd", Long, "Committed End", Unit::Address},
           {"committedSize", Long, "Committed Size", Unit::Bytes},
           {"reservedEnd", Long, "Reserved End", Unit::Address},
           {"reservedSize", Long, "Reserved Size", Unit::Bytes}}}},

      {Type::Thread, {"java.lang.Thread", "Thread",
          {{"osName", String, "OS Thread Name"}, {"osThreadId", Long, "OS Thread Id"},
           {"javaName", String, "Java Thread Name"}, {"javaThreadId", Long, "Java Thread Id"},
           {"group", ThreadGroup, "Thread Group"}}}},
      {ThreadGroup, {"jdk.types.ThreadGroup", "Thread Group", {{"parent", ThreadGroup, "Parent"}, kName}}},
      {Type::Class, {"java.lang.Class", "Class",
          {kLoader, kSymbolicName, {"package", Type::Package, "Package"}, kModifiers, kHidden}}},
      {ClassLoader, {"jdk.types.ClassLoader", "Class Loader", {{"type", Type::Class, "Type"}, kSymbolicName}}},
      {Type::Package, {"jdk.types.Package", "Package",
          {kSymbolicName, {"module", Module, "Module"}, {"exported", Boolean, "Exported"}}}},
      {Module, {"jdk.types.Module", "Module",
          {kSymbolicName, {"version", Symbol, "Version"}, {"location", Symbol, "Location"}, kLoader}}},
      {Type::Method, {"jdk.types.Method", "Method",
          {{"type", Type::Class, "Type"}, kSymbolicName, {"descriptor", Symbol, "Descriptor"}, kModifiers, kHidden}}},
      {StackTrace, {"jdk.types.StackTrace", "Stack Trace",
          {{"truncated", Boolean, "Truncated"}, {"frames", StackFrame, "Frames", Unit::None, true}}}},

      {Symbol, {"jdk.types.Symbol", "Symbol", {{"string", String, "String"}}}},
      {ThreadState, {"jdk.types.ThreadState", "Thread State", {kName}}},
      {FrameType, {"jdk.types.FrameType", "Frame Type", {{"description", String, "Description"}}}},
      {GcName, {"jdk.types.GCName", "GC Name", {kName}}},
      {GcCause, {"jdk.types.GCCause", "GC Cause", {{"cause", String, "Cause"}}}},
      {GcWhen, {"jdk.types.GCWhen", "GC When", {{"when", String, "When"}}}},
      {CompilerType, {"jdk.types.CompilerType", "Compiler", {{"compiler", String, "Compiler"}}}},
      {Bytecode, {"jdk.types.Bytecode", "Bytecode", {{"bytecode", String, "Bytecode"}}}},
      {DeoptimizationReason, {"jdk.types.DeoptimizationReason", "Reason", {{"reason", String, "Reason"}}}},
      {DeoptimizationAction, {"jdk.types.DeoptimizationAction", "Action", {{"action", String, "Action"}}}},

      {ExecutionSample, {"jdk.ExecutionSample", "Sample of Java Code",
          {kStart, kSampledThread, kStack, kState}, {kVm, "Profiling"}}},
      {NativeMethodSample, {"jdk.NativeMethodSample", "Sample of a Native Method",
          {kStart, kSampledThread, kStack, kState}, {kVm, "Profiling"}}},
      {ObjectAllocationSample, {"jdk.ObjectAllocationSample", "Sample of an Allocation",
          {kStart, kThread, kStack, {"objectClass", Type::Class, "Object Class"},
           {"weight", Long, "Weight", Unit::Bytes}},
          {kApplication}}},
      {GarbageCollection, {"jdk.GarbageCollection", "Garbage Collection",
          {kStart, kDuration, kGcId, {"name", GcName, "Name"}, {"cause", GcCause, "Cause"},
           {"sumOfPauses", Long, "Sum of Pauses", Unit::Ticks}, {"longestPause", Long, "Longest Pause", Unit::Ticks}},
          {kVm, "GC", "Collector"}}},
      {GcPhasePause, {"jdk.GCPhasePause", "GC Pause", {kStart, kDuration, kThread, kGcId, kName}, {kVm, "GC", "Phases"}}},
      {GcHeapSummary, {"jdk.GCHeapSummary", "Heap Summary",
          {kStart, kGcId, {"when", GcWhen, "When"}, {"heapSpace", VirtualSpace, "Heap Space"},
           {"heapUsed", Long, "Heap Used", Unit::Bytes}},
          {kVm, "GC", "Heap"}}},
      {Compilation, {"jdk.Compilation", "Compilation",
          {kStart, kDuration, kThread, kCompileId, kCompiler, kMethod, {"compileLevel", Short, "Level"},
           {"succeded", Boolean, "Succeeded"},  // Readers expect this spelling.
           {"isOsr", Boolean, "On-Stack Replacement"}, {"codeSize", Long, "Code Size", Unit::Bytes},
           {"inlinedBytes", Long, "Inlined Bytecode", Unit::Bytes}},
          {kVm, "Compiler"}}},
      {Deoptimization, {"jdk.Deoptimization", "Deoptimization",
          {kStart, kThread, kStack, kCompileId, kCompiler, kMethod, kLine, {"bci", Int, "Bytecode Index"},
           {"instruction", Bytecode, "Instruction"}, {"reason", DeoptimizationReason, "Reason"},
           {"action", DeoptimizationAction, "Action"}},
          {kVm, "Compiler"}}},
      {JavaMonitorEnter, {"jdk.JavaMonitorEnter", "Blocked on a Lock",
          {kStart, kDuration, kThread, kStack, kMonitorClass, {"previousOwner", Type::Thread, "Previous Owner"}, kAddress},
          {kApplication}}},
      {JavaMonitorWait, {"jdk.JavaMonitorWait", "Wait",
          {kStart, kDuration, kThread, kStack, kMonitorClass, {"notifier", Type::Thread, "Notifier"},
           {"timeout", Long, "Timeout", Unit::Millis}, {"timedOut", Boolean, "Timed Out"}, kAddress},
          {kApplication}}},
      {ThreadPark, {"jdk.ThreadPark", "Park",
          {kStart, kDuration, kThread, kStack, {"parkedClass", Type::Class, "Class Parked On"},
           {"timeout", Long, "Timeout", Unit::Nanos}, {"until", Long, "Until", Unit::EpochMillis}, kAddress},
          {kApplication}}},
      {ThreadSleep, {"jdk.ThreadSleep", "Sleep",
          {kStart, kDuration, kThread, kStack, {"time", Long, "Sleep Time", Unit::Millis}}, {kApplication}}},
      {ThreadStart, {"jdk.ThreadStart", "Thread Start",
          {kStart, kThread, kStack, kJavaThread, {"parentThread", Type::Thread, "Parent Thread"}}, {kApplication}}},
      {ThreadEnd, {"jdk.ThreadEnd", "Thread End", {kStart, kThread, kJavaThread}, {kApplication}}},
      {CpuLoad, {"jdk.CPULoad", "CPU Load",
          {kStart, {"jvmUser", Float, "JVM User", Unit::Share}, {"jvmSystem", Float, "JVM System", Unit::Share},
           {"machineTotal", Float, "Machine Total", Unit::Share}},
          {"Operating System", "Processor"}}},
      {JvmInformation, {"jdk.JVMInformation", "JVM Information",
          {kStart, {"jvmName", String, "JVM Name"}, {"jvmVersion", String, "JVM Version"},
           {"jvmArguments", String, "JVM Arguments"}, {"jvmFlags", String, "JVM Flags"},
           {"javaArguments", String, "Program Arguments"}, {"jvmStartTime", Long, "JVM Start Time", Unit::EpochMillis},
           {"pid", Long, "Process Id"}},
          {kVm}}},
      {DataLoss, {"jdk.DataLoss", "Data Loss",
          {kStart, {"amount", Long, "Amount", Unit::Bytes}, {"total", Long, "Total", Unit::Bytes}}, {"Flight Recorder"}}},
  };
}
// clang-format on

}  // namespace

const std::map<Type, TypeInfo>& typeTable() {
  static const std::map<Type, TypeInfo> kTable = makeTable();
  return kTable;
}

const std::vector<FieldInfo>& fieldsOf(Type type) { return typeTable().at(type).fields; }

}  // namespace moka::recorder
