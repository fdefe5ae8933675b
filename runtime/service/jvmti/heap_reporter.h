// What JVMTI's heap walks share: the filters, the tags that a callback sees, and the callbacks for primitive values.
//
// A walk calls the agent while the world is stopped. The specification allows a callback no JNI and hardly any JVMTI,
// so no object moves meanwhile.
#pragma once

#include <unordered_map>

#include "runtime/service/jvmti/function_table.h"
#include "runtime/service/jvmti/tags.h"

namespace moka::jvmti {

// Stops the world for a walk. An agent may tag any object that it is shown, and later ask for it. So this also puts
// the objects that escape analysis has kept out of the heap into it, which may collect.
class StoppedForWalk : public StopTheWorld {
 public:
  explicit StoppedForWalk(Thread& self);
};

// The arguments with which an agent asks for a walk.
struct WalkRequest {
  jint filter;          // JVMTI_HEAP_FILTER bits, each of which leaves objects out.
  Class* onlyClass;     // If not null, only its instances are reported.
  bool withSubclasses;  // Those of its subclasses too.
  jvmtiHeapCallbacks callbacks;
  void* userData;
};

// The tag of one object for the time of a callback, which may change it.
class LentTag {
 public:
  LentTag(Call call, Object* object);
  ~LentTag();
  LentTag(const LentTag&) = delete;
  LentTag& operator=(const LentTag&) = delete;

  jlong tag;

 private:
  Call call_;
  Object* object_;
  jlong original_;
};

struct IndexedField {
  const Field* field;
  jint index;  // As jvmtiHeapReferenceInfoField defines it.
};

class HeapReporter {
 public:
  HeapReporter(Call call, const WalkRequest& request) : call(call), request(request) {}

  // Whether the object passes the filters.
  bool isWanted(Object* object) const;
  jlong classTagOf(Object* object) const;

  // Reports the primitive fields of an instance or a class, the elements of a primitive array, and a string's text.
  void reportPrimitives(Object* object);

  // The fields that an instance has, or for a class's mirror its static fields.
  const std::vector<IndexedField>& fieldsOf(Object* object);

  // Notes a callback's result, and returns whether it asks to visit the object.
  bool obey(jint control);

  const Call call;
  const WalkRequest& request;
  bool isAborted = false;
  Object* accepted = nullptr;  // It passes the filters even if a callback has since changed its tag.

 private:
  struct ClassFields {
    std::vector<IndexedField> ofInstances;
    std::vector<IndexedField> statics;
  };

  void reportFields(Object* object);
  void reportElements(Object* array);
  void reportText(Object* string);

  std::unordered_map<Class*, ClassFields> fields_;
};

// The class that an object is the mirror of. Null for any other object, and for the mirror of a primitive type.
Class* mirroredBy(Object* object);

jlong sizeOf(Object* object);
jint lengthOf(Object* object);  // -1 unless it is an array.

// These two are IterateThroughHeap and FollowReferences. A null `start` stands for the roots.
void iterateThroughHeap(Call call, const WalkRequest& request);
void followReferences(Call call, const WalkRequest& request, Handle start);

}  // namespace moka::jvmti
