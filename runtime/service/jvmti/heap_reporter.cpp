#include "runtime/service/jvmti/heap_reporter.h"

#include <algorithm>
#include <cstring>

#include "runtime/exec/debugging/frame_values.h"
#include "runtime/heap/strings.h"
#include "runtime/object/heap.h"
#include "runtime/object/well_known.h"
#include "runtime/thread/threads.h"

namespace moka::jvmti {
namespace {

// JVMTI numbers the primitive types by their descriptors.
jvmtiPrimitiveType primitiveTypeOf(BasicType type) { return static_cast<jvmtiPrimitiveType>(descriptorChar(type)); }

void gatherInterfaces(Class* klass, std::unordered_set<Class*>& found) {
  for (; klass != nullptr; klass = klass->super) {
    for (Class* interface : klass->interfaces) {
      if (found.insert(interface).second) gatherInterfaces(interface, found);
    }
  }
}

}  // namespace

StoppedForWalk::StoppedForWalk(Thread& self) : StopTheWorld(self) {
  // A full heap is a common reason for a walk, so it goes on without the removed objects for which there is no room.
  for (Thread* thread : threads::all(*this)) static_cast<void>(debugging::exposeAllObjects(self, *thread));
}

LentTag::LentTag(Call call, Object* object)
    : tag(object != nullptr ? TagTable::of(call.env).get(object) : 0), call_(call), object_(object), original_(tag) {}

LentTag::~LentTag() {
  if (tag != original_) TagTable::of(call_.env).set(call_.self, object_, tag);
}

Class* mirroredBy(Object* object) {
  Class* klass = object->klass()->kind == ClassKind::Mirror ? classOfMirror(object) : nullptr;
  return klass != nullptr && !klass->isPrimitive() ? klass : nullptr;
}

jlong sizeOf(Object* object) { return static_cast<jlong>(objectSize(object, object->klass())); }
jint lengthOf(Object* object) { return object->klass()->isArray() ? object->length() : -1; }

jlong HeapReporter::classTagOf(Object* object) const {
  return TagTable::of(call.env).get(object->klass()->mirror().get());
}

bool HeapReporter::isWanted(Object* object) const {
  if (Class* only = request.onlyClass; only != nullptr && object->klass() != only) {
    if (!request.withSubclasses || !object->klass()->isSubtypeOf(only)) return false;
  }
  if (request.filter == 0 || object == accepted) return true;
  bool isTagged = TagTable::of(call.env).get(object) != 0;
  jint traits = (isTagged ? JVMTI_HEAP_FILTER_TAGGED : JVMTI_HEAP_FILTER_UNTAGGED) |
                (classTagOf(object) != 0 ? JVMTI_HEAP_FILTER_CLASS_TAGGED : JVMTI_HEAP_FILTER_CLASS_UNTAGGED);
  return (traits & request.filter) == 0;
}

bool HeapReporter::obey(jint control) {
  isAborted |= (control & JVMTI_VISIT_ABORT) != 0;
  return !isAborted && (control & JVMTI_VISIT_OBJECTS) != 0;
}

// The fields of all a class's interfaces are numbered first, and then those of each class from Object down.
const std::vector<IndexedField>& HeapReporter::fieldsOf(Object* object) {
  Class* mirrored = mirroredBy(object);
  Class* klass = mirrored != nullptr ? mirrored : object->klass();
  auto [entry, isNew] = fields_.try_emplace(klass);
  ClassFields& fields = entry->second;
  if (isNew) {
    std::unordered_set<Class*> interfaces;
    gatherInterfaces(klass, interfaces);
    jint index = 0;
    for (Class* interface : interfaces) index += static_cast<jint>(interface->fields.size());
    std::vector<Class*> lineage;
    for (Class* above = klass; above != nullptr; above = above->super) lineage.push_back(above);
    std::ranges::reverse(lineage);
    for (Class* holder : lineage) {
      for (const Field& field : holder->fields) {
        if (field.isInjected) continue;
        if (!field.isStatic()) fields.ofInstances.push_back({&field, index});
        if (field.isStatic() && holder == klass) fields.statics.push_back({&field, index});
        index++;
      }
    }
  }
  return mirrored != nullptr ? fields.statics : fields.ofInstances;
}

void HeapReporter::reportPrimitives(Object* object) {
  const jvmtiHeapCallbacks& callbacks = request.callbacks;
  Class* klass = object->klass();
  if (callbacks.primitive_field_callback != nullptr && !klass->isArray()) reportFields(object);
  if (isAborted) return;
  if (callbacks.array_primitive_value_callback != nullptr && klass->kind == ClassKind::PrimitiveArray) {
    reportElements(object);
  }
  if (callbacks.string_primitive_value_callback != nullptr && klass == classes.String) reportText(object);
}

void HeapReporter::reportFields(Object* object) {
  for (auto [field, index] : fieldsOf(object)) {
    if (isAborted || field->type == BasicType::Reference || !isWanted(object)) continue;
    jvalue value{};
    std::memcpy(&value, object->address(field->offset), primitiveSize(field->type));
    jvmtiHeapReferenceInfo info{.field = {index}};
    LentTag lent(call, object);
    obey(request.callbacks.primitive_field_callback(
        field->isStatic() ? JVMTI_HEAP_REFERENCE_STATIC_FIELD : JVMTI_HEAP_REFERENCE_FIELD, &info, classTagOf(object),
        &lent.tag, value, primitiveTypeOf(field->type), request.userData));
  }
}

void HeapReporter::reportElements(Object* array) {
  if (!isWanted(array)) return;
  LentTag lent(call, array);
  obey(request.callbacks.array_primitive_value_callback(classTagOf(array), sizeOf(array), &lent.tag, array->length(),
                                                        primitiveTypeOf(array->klass()->elementType),
                                                        array->elements<char>(), request.userData));
}

// A string whose constructor has not finished has no text yet.
void HeapReporter::reportText(Object* string) {
  if (!isWanted(string) || heap::load(string, offsets.String_value) == nullptr) return;
  std::u16string text = toUtf16(string);
  LentTag lent(call, string);
  obey(request.callbacks.string_primitive_value_callback(classTagOf(string), sizeOf(string), &lent.tag,
                                                         reinterpret_cast<const jchar*>(text.data()),
                                                         static_cast<jint>(text.size()), request.userData));
}

}  // namespace moka::jvmti
