#include "jit/leaves/allocation_leaves.h"

#include <utility>

#include "runtime/object/heap.h"
#include "runtime/object/well_known.h"
#include "runtime/thread/thread.h"

namespace moka::jit::leaves {
namespace {

// Makes an object whose words after the header are given by wordAt(offset).
Object* tryNew(Thread* self, Class* klass, size_t size, auto wordAt) {
  if (size > size_t(self->tlab.end - self->tlab.top)) return nullptr;
  auto* object = reinterpret_cast<Object*>(std::exchange(self->tlab.top, self->tlab.top + size));
  object->at<uint64_t>(0) = uint64_t{lowAddress(klass)} << 8 * Object::kClassOffset;
  // Atomic stores keep the loop from becoming a call of memset, which costs more than a small object does.
  for (int64_t offset = Object::kHeaderSize; offset < int64_t(size); offset += 8)
    __atomic_store_n(&object->at<uint64_t>(offset), wordAt(offset), __ATOMIC_RELAXED);
  heap::fenceBeforePublishing();
  return object;
}

bool isPlain(const Class* klass) { return klass->kind == ClassKind::Instance && !klass->hasFinalizer; }

}  // namespace

Object* tryNewInstance(Thread* self, Class* klass) {
  if (!isPlain(klass) || klass->isAbstract() || klass->isInterface() || !klass->isInitialized()) return nullptr;
  return tryNew(self, klass, klass->instanceSize, [](int64_t /*offset*/) { return 0; });
}

Object* tryNewArray(Thread* self, Class* element, int32_t length) {
  Class* klass = element->arrayClass;
  if (klass == nullptr) return nullptr;
  return tryNew(self, klass, arraySize(klass, length),
                [&](int64_t offset) { return offset == Object::kLengthOffset ? length : 0; });
}

// Another thread may be writing the original, so each word is read in one piece.
Object* tryClone(Thread* self, Object* original) {
  Class* klass = original->klass();
  if (!isPlain(klass) || !klass->isSubtypeOf(classes.Cloneable)) return nullptr;
  return tryNew(self, klass, klass->instanceSize,
                [&](int64_t offset) { return __atomic_load_n(&original->at<uint64_t>(offset), __ATOMIC_RELAXED); });
}

}  // namespace moka::jit::leaves
