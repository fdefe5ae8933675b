// Input for test_raw_pointers.py. Each line that ends in "// Fault." holds a raw pointer across a possible safepoint.
#include "runtime/thread/safepoint.h"

namespace moka {
namespace {

int block(Thread& self) {
  SafeScope safe(self);
  return 1;
}

int blockIndirectly(Thread& self) { return block(self); }
bool neverBlocks(Thread& self) { return self.isDaemon; }

}  // namespace

Class* keepsVariable(Thread& self, Handle handle) {
  Object* object = handle.get();
  blockIndirectly(self);  // Fault.
  return object->klass();
}

Class* keepsParameter(Thread& self, Object* object, bool blocks) {
  if (blocks) block(self);  // Fault.
  return object->klass();
}

int keepsReference(Thread& self, Object& array) {
  block(self);  // Fault.
  return array.length();
}

void keepsElements(Thread& self, Handle array) {
  int* second = array->elements<int>() + 1;
  block(self);  // Fault.
  *second = 0;
}

void keepsTemporary(Thread& self, Handle object) {
  object->address(block(self));  // Fault.
}

int keepsAroundLoop(Thread& self, Handle handle, int turns) {
  int sum = 0;
  for (Object* array = handle.get(); turns > 0; turns--) {
    sum += array->length();
    block(self);  // Fault.
  }
  return sum;
}

Class* keepsAcrossUnknownCall(Thread& self, Object* object, void (*function)(Thread&)) {
  function(self);  // Fault.
  return object->klass();
}

Class* readsHandleAgain(Thread& self, Handle handle) {
  Object* object = handle.get();
  while (object->length() > 0) {
    block(self);
    object = handle.get();
  }
  return object->klass();
}

Class* keepsOnlyWhatItRead(Thread& self, Object* object) {
  Class* klass = object->at<Class*>(8);
  block(self);
  return klass;
}

Object* blocksOnlyOnItsWayOut(Thread& self, Object* object) {
  if (neverBlocks(self)) return object;
  block(self);
  return nullptr;
}

}  // namespace moka
