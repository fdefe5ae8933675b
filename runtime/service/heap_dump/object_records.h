// The HPROF records of instances and arrays. Nearly all of a dump's time is spent here.
#pragma once

#include <array>
#include <unordered_map>

#include "runtime/object/class.h"
#include "runtime/object/heap.h"
#include "runtime/service/heap_dump/hprof_writer.h"

namespace moka::heap_dump {

// Each object names the stack trace of its allocation. None is known, so all name this one.
inline constexpr uint32_t kEmptyTrace = 1;

// The format's number for a type, and the bytes that a value of it takes there.
uint8_t typeCodeOf(BasicType type);
size_t dumpedSize(BasicType type);

// The numbers of the classes that have a record.
using ClassSerials = std::unordered_map<Class*, uint32_t>;

class ObjectRecords {
 public:
  struct FieldPlace {
    int32_t offset;
    BasicType type;
  };

  // The fields of an instance in the order of its record: its own class's first, and then each superclass's.
  struct Layout {
    const Class* klass = nullptr;
    std::vector<FieldPlace> fields;
    uint32_t bytes = 0;
  };

  ObjectRecords(HprofWriter& out, const ClassSerials& recorded) : out_(out), recorded_(recorded) {}

  // Writes nothing for a mirror that has a class record. The others are those of primitive types, and of classes that
  // are still being defined or were refused.
  void write(Object* object);

  void writeValue(Object* holder, FieldPlace field);
  // The caller then puts the id of each element.
  void beginReferenceArray(const void* id, const Class* klass, size_t length);
  const Layout& layoutOf(const Class* klass);

  size_t shortenedArrays() const { return shortenedArrays_; }

 private:
  void writeInstance(Object* object);
  void writeReferenceArray(Object* array);
  void writePrimitiveArray(Object* array);
  size_t fittingLength(Object* array, size_t headBytes, size_t elementBytes);

  HprofWriter& out_;
  const ClassSerials& recorded_;
  std::unordered_map<const Class*, Layout> layouts_;
  std::array<const Layout*, 256> recentLayouts_{};  // A cache of that map, by a hash of the class.
  size_t shortenedArrays_ = 0;
};

}  // namespace moka::heap_dump
