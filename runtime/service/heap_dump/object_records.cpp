#include "runtime/service/heap_dump/object_records.h"

namespace moka::heap_dump {
namespace {

constexpr size_t kId = HprofWriter::kIdBytes;
constexpr size_t kReferenceArrayHead = kId + 4 + 4 + kId;
constexpr size_t kPrimitiveArrayHead = kId + 4 + 4 + 1;

template <typename T>
void putElements(HprofWriter& out, Object* array, size_t length) {
  const T* elements = array->elements<T>();
  out.putEach<T>(length, [elements](size_t i) { return elements[i]; });
}

}  // namespace

uint8_t typeCodeOf(BasicType type) {
  constexpr uint8_t kCodes[] = {4, 8, 5, 9, 10, 6, 11, 7, 2};  // In the order of BasicType.
  return kCodes[static_cast<int>(type)];
}

size_t dumpedSize(BasicType type) { return type == BasicType::Reference ? kId : primitiveSize(type); }

const ObjectRecords::Layout& ObjectRecords::layoutOf(const Class* klass) {
  constexpr uint32_t kGoldenRatio = 0x9e3779b9;
  const Layout*& recent = recentLayouts_[lowAddress(klass) * kGoldenRatio >> 24];
  if (recent != nullptr && recent->klass == klass) return *recent;
  Layout& layout = layouts_[klass];
  recent = &layout;
  if (std::exchange(layout.klass, klass) == klass) return layout;
  for (const Class* holder = klass; holder != nullptr; holder = holder->super) {
    for (const Field& field : holder->fields) {
      if (field.isStatic() || field.isInjected) continue;
      layout.fields.push_back({field.offset, field.type});
      layout.bytes += dumpedSize(field.type);
    }
  }
  return layout;
}

void ObjectRecords::writeValue(Object* holder, FieldPlace field) {
  switch (primitiveSize(field.type)) {
    case 1: return out_.u1(holder->at<uint8_t>(field.offset));
    case 2: return out_.u2(holder->at<uint16_t>(field.offset));
    case 4: return out_.u4(holder->at<uint32_t>(field.offset));
    case 8: return out_.u8(holder->at<uint64_t>(field.offset));
    default: return out_.id(heap::load(holder, field.offset));
  }
}

[[gnu::flatten]] void ObjectRecords::write(Object* object) {
  ClassKind kind = object->klass()->kind;
  if (kind == ClassKind::ReferenceArray) return writeReferenceArray(object);
  if (kind == ClassKind::PrimitiveArray) return writePrimitiveArray(object);
  if (kind != ClassKind::Mirror || !recorded_.contains(classOfMirror(object))) writeInstance(object);
}

void ObjectRecords::writeInstance(Object* object) {
  const Layout& layout = layoutOf(object->klass());
  out_.beginHeapRecord(HeapTag::Instance, kId + 4 + kId + 4 + layout.bytes);
  out_.id(object);
  out_.u4(kEmptyTrace);
  out_.id(layout.klass->mirror().get());
  out_.u4(layout.bytes);
  for (FieldPlace field : layout.fields) writeValue(object, field);
}

size_t ObjectRecords::fittingLength(Object* array, size_t headBytes, size_t elementBytes) {
  size_t length = array->length();
  if (headBytes + length * elementBytes <= HprofWriter::kLargestHeapRecord) return length;
  shortenedArrays_++;
  return (HprofWriter::kLargestHeapRecord - headBytes) / elementBytes;
}

void ObjectRecords::beginReferenceArray(const void* id, const Class* klass, size_t length) {
  out_.beginHeapRecord(HeapTag::ReferenceArray, kReferenceArrayHead + length * kId);
  out_.id(id);
  out_.u4(kEmptyTrace);
  out_.u4(length);
  out_.id(klass->mirror().get());
}

void ObjectRecords::writeReferenceArray(Object* array) {
  size_t length = fittingLength(array, kReferenceArrayHead, kId);
  beginReferenceArray(array, array->klass(), length);
  out_.putEach<uint64_t>(length, [array](size_t i) {
    return reinterpret_cast<uintptr_t>(heap::loadElement(array, static_cast<int32_t>(i)));
  });
}

void ObjectRecords::writePrimitiveArray(Object* array) {
  BasicType type = array->klass()->elementType;
  size_t elementBytes = primitiveSize(type);
  size_t length = fittingLength(array, kPrimitiveArrayHead, elementBytes);
  out_.beginHeapRecord(HeapTag::PrimitiveArray, kPrimitiveArrayHead + length * elementBytes);
  out_.id(array);
  out_.u4(kEmptyTrace);
  out_.u4(length);
  out_.u1(typeCodeOf(type));
  switch (elementBytes) {
    case 1: return out_.putBytes({array->elements<char>(), length});
    case 2: return putElements<uint16_t>(out_, array, length);
    case 4: return putElements<uint32_t>(out_, array, length);
    default: return putElements<uint64_t>(out_, array, length);
  }
}

}  // namespace moka::heap_dump
