// Local, global and weak references. Each is the address of a root.
#include <algorithm>

#include "runtime/library/jni/jni_support.h"
#include "runtime/object/roots.h"

namespace moka::jni {
namespace {

template <Strength Kind>
RootSet& referenceSet() {
  static auto* set = new RootSet(Kind);
  return *set;
}

Object** frameStart(Thread& self) {
  return self.jniLocalFrames.empty() ? self.handles.base : self.jniLocalFrames.back();
}

template <Strength Kind>
jobject newGlobal(Thread& /*self*/, Handle object) {
  return object ? reinterpret_cast<jobject>(referenceSet<Kind>().add(object.get())) : nullptr;
}

template <Strength Kind>
void deleteGlobal(Thread& /*self*/, Handle reference) {
  if (reference.slot() != nullptr) referenceSet<Kind>().release(reference.slot());
}

Handle newLocal(Thread& /*self*/, Handle object) { return object; }

// An argument of the native method is no handle, and stays until the method returns.
void deleteLocal(JNIEnv* env, jobject reference) {
  Thread& self = threadOf(env);
  Object** slot = handleOf(reference).slot();
  if (slot < self.handles.base || slot >= self.handles.top) return;
  RunningScope running(self);
  *slot = nullptr;
  while (self.handles.top > frameStart(self) && self.handles.top[-1] == nullptr) self.handles.top--;
}

jint ensureCapacity(Thread& self, jint capacity) {
  if (capacity >= 0 && capacity < self.handles.end - self.handles.top) return JNI_OK;
  raiseOutOfMemory(self, "too many local references");
  return JNI_ERR;
}

jint pushFrame(Thread& self, jint capacity) {
  jint status = ensureCapacity(self, capacity);
  if (status == JNI_OK) self.jniLocalFrames.push_back(self.handles.top);
  return status;
}

jobject popFrame(JNIEnv* env, jobject result) {
  Thread& self = threadOf(env);
  RunningScope running(self);
  Object* object = handleOf(result).get();
  if (!self.jniLocalFrames.empty()) {
    self.handles.top = self.jniLocalFrames.back();
    self.jniLocalFrames.pop_back();
  }
  return newLocalReference(self, object);
}

bool isSameObject(Thread& /*self*/, Handle first, Handle second) { return first == second; }

jobjectRefType referenceType(Thread& self, Handle reference) {
  Object** slot = reference.slot();
  auto address = reinterpret_cast<uintptr_t>(slot);
  bool isOnStack = address >= self.stackStart && address < self.stackEnd;
  if (isOnStack || (slot >= self.handles.base && slot < self.handles.top)) return JNILocalRefType;
  if (referenceSet<Strength::Strong>().contains(slot)) return JNIGlobalRefType;
  return referenceSet<Strength::Weak>().contains(slot) ? JNIWeakGlobalRefType : JNIInvalidRefType;
}

}  // namespace

jobject newLocalReference(Thread& self, Object* object) {
  if (object == nullptr) return nullptr;
  // A loop that deletes its references in any order leaves its gaps near the top; filling them bounds the frame.
  constexpr ptrdiff_t kGapSearch = 16;
  Object** top = self.handles.top;
  Object** gap = std::find(top - std::min(top - frameStart(self), kGapSearch), top, nullptr);
  if (gap == top) return reinterpret_cast<jobject>(self.handle(object).slot());
  *gap = object;
  return reinterpret_cast<jobject>(gap);
}

void addReferenceFunctions(JNINativeInterface_& table) {
  fill<newGlobal<Strength::Strong>>(table.NewGlobalRef);
  fill<deleteGlobal<Strength::Strong>>(table.DeleteGlobalRef);
  fill<newGlobal<Strength::Weak>>(table.NewWeakGlobalRef);
  fill<deleteGlobal<Strength::Weak>>(table.DeleteWeakGlobalRef);
  fill<newLocal>(table.NewLocalRef);
  table.DeleteLocalRef = deleteLocal;
  fill<ensureCapacity>(table.EnsureLocalCapacity);
  fill<pushFrame>(table.PushLocalFrame);
  table.PopLocalFrame = popFrame;
  fill<isSameObject>(table.IsSameObject);
  fill<referenceType>(table.GetObjectRefType);
}

}  // namespace moka::jni
