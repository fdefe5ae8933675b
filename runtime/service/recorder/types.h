// The types of a recording's events and values. They have HotSpot's names and fields, which readers know.
#pragma once

#include <vector>

#include "runtime/service/recorder/encoder.h"

namespace moka::recorder {

// The value of each is its id in the file.
enum class Type : uint8_t {
  // These two mark the records that are not events.
  DescriptionRecord,
  ConstantsRecord,

  Boolean,
  Short,
  Int,
  Long,
  Float,
  String,

  // Annotations, which tell a reader how to show a type or a field.
  Label,
  Category,
  ContentType,
  Timestamp,
  Timespan,
  DataAmount,
  MemoryAddress,
  Percentage,
  Unsigned,

  // Structures that are written in place.
  StackFrame,
  VirtualSpace,

  // Constants, which are written once in each chunk and referred to by a key. The key 0 is null.
  Thread,
  ThreadGroup,
  Class,
  ClassLoader,
  Package,
  Module,
  Method,
  StackTrace,
  // Constants that are only a text.
  Symbol,
  ThreadState,
  FrameType,
  GcName,
  GcCause,
  GcWhen,
  CompilerType,
  Bytecode,
  DeoptimizationReason,
  DeoptimizationAction,

  // Events.
  ExecutionSample,
  NativeMethodSample,
  ObjectAllocationSample,
  GarbageCollection,
  GcPhasePause,
  GcHeapSummary,
  Compilation,
  Deoptimization,
  JavaMonitorEnter,
  JavaMonitorWait,
  ThreadPark,
  ThreadSleep,
  ThreadStart,
  ThreadEnd,
  CpuLoad,
  JvmInformation,
  DataLoss,
};

// What a number means. A tick is a nanosecond of log::uptimeNanos().
enum class Unit : uint8_t { None, Tick, EpochMillis, Ticks, Nanos, Millis, Bytes, Address, Share };

struct FieldInfo {
  const char* name;
  Type type;
  const char* label;
  Unit unit = Unit::None;
  bool isArray = false;
};

const std::vector<FieldInfo>& fieldsOf(Type type);

// The record from which a reader learns all these types. Every chunk has a copy.
const Encoder& descriptionRecord();

}  // namespace moka::recorder
