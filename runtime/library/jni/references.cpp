// The JNI functions for local, global and weak references.
#include "runtime/library/jni/jni_support.h"
#include "runtime/object/roots.h"
#include "runtime/object/weak_reads.h"

namespace moka::jni {
namespace {

template <Strength Kind>
RootSet& referenceSet() {
  static RootSet set(Kind);
  return set;
}

Object** frameStart(Thread& self) {
  return self.jni.localFrame.start != nullptr ? self.jni.localFrame.start : self.handles.bottom();
}

bool isOnStack(Thread& self, Object** slot) {
  auto address = reinterpret_cast<uintptr_t>(slot);
  return address >= self.os.stackStart && address < self.os.stackEnd;
}

template <Strength Kind>
jobject newGlobal(Thread& /*self*/, Handle object) {
  if (!object) return nullptr;
  auto address = reinterpret_cast<uintptr_t>(referenceSet<Kind>().addAnywhere(object.get()));
  return reinterpret_cast<jobject>(Kind == Strength::Weak ? address + kWeakTag : address);
}

template <Strength Kind>
void deleteGlobal(Thread& /*self*/, jobject reference) {
  if (reference != nullptr) referenceSet<Kind>().release(slotOf(reference));
}

Handle newLocal(Thread& /*self*/, Handle object) { return object; }

// Frees a local reference's handle. The arguments of a native method are stack slots rather than handles, so deleting
// one does nothing.
void deleteLocal(JNIEnv* env, jobject reference) {
  Thread& self = threadOf(env);
  Object** slot = slotOf(reference);
  if (isOnStack(self, slot) || !self.handles.contains(slot)) return;
  RunningScope running(self);
  self.handles.clear(slot, frameStart(self));
}

// Reserves nothing, because the area for handles grows on demand.
jint ensureCapacity(Thread& /*self*/, jint capacity) { return capacity >= 0 ? JNI_OK : JNI_ERR; }

jint pushFrame(Thread& self, jint capacity) {
  jint status = ensureCapacity(self, capacity);
  if (status != JNI_OK) return status;
  LocalFrame& frame = self.jni.localFrame;
  self.jni.coveredFrames.resize(frame.coveredFrames);
  self.jni.coveredFrames.push_back(frame);
  frame = {.start = self.handles.top, .coveredFrames = frame.coveredFrames + 1, .wasPushed = true};
  return JNI_OK;
}

Object* peek(jobject reference) {
  return isWeak(reference) ? heap::peekWeakRoot(slotOf(reference)) : handleOf(reference).get();
}

jobject popFrame(JNIEnv* env, jobject result) {
  Thread& self = threadOf(env);
  RunningScope running(self);
  Object* object = peek(result);
  if (LocalFrame& frame = self.jni.localFrame; frame.wasPushed) {
    self.handles.top = frame.start;
    frame = self.jni.coveredFrames[frame.coveredFrames - 1];
  }
  return newLocalReference(self, object);
}

bool isSameObject(Thread& /*self*/, jobject first, jobject second) { return peek(first) == peek(second); }

jobjectRefType referenceType(Thread& self, jobject reference) {
  Object** slot = slotOf(reference);
  if (isOnStack(self, slot) || self.handles.contains(slot)) return JNILocalRefType;
  if (referenceSet<Strength::Strong>().contains(slot)) return JNIGlobalRefType;
  return referenceSet<Strength::Weak>().contains(slot) ? JNIWeakGlobalRefType : JNIInvalidRefType;
}

}  // namespace

RootSet& globalReferences() { return referenceSet<Strength::Strong>(); }

// A cleared reference still gets a slot, since JVMTI tells it from a null argument.
Object** strengthen(jobject weak) {
  static Object* cleared = nullptr;
  Object* object = heap::loadWeakRoot(slotOf(weak));
  return object != nullptr ? Thread::current()->handle(object).slot() : &cleared;
}

jobject newLocalReference(Thread& self, Object* object) {
  if (object == nullptr) return nullptr;
  keepAlive(object);  // It may have been found by its tag, or as the class of a jmethodID.
  // Reuse a deleted reference's slot if there is one, so that a loop which deletes its references in any order does not
  // grow the frame.
  Object** gap = self.handles.takeCleared(frameStart(self));
  if (gap == nullptr) return reinterpret_cast<jobject>(self.handle(object).slot());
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
