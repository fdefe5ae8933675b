// Creates array classes (JVMS 5.3.3). Each belongs to the group and the loader of its element class.
#include <algorithm>
#include <bit>
#include <vector>

#include "runtime/base/mutex.h"
#include "runtime/bytecode/descriptor.h"
#include "runtime/heap/allocation.h"
#include "runtime/link/derivation.h"
#include "runtime/link/errors.h"
#include "runtime/link/loader.h"
#include "runtime/link/metaspace.h"
#include "runtime/link/stack_room.h"
#include "runtime/object/heap.h"
#include "runtime/object/layout.h"
#include "runtime/object/method.h"
#include "runtime/object/well_known.h"

namespace moka {
namespace {

// A limit on the array classes that one array class may bring with it. Arrays are covariant, so each supertype of the
// innermost element needs an array class for each dimension.
constexpr size_t kMaxArraysOfSupertypes = 4096;

Mutex arrayMutex{LockRank::Linking};

// Returns the supertypes of an array of `element`, other than Object, and creates those that are array classes.
Result<std::vector<Class*>> arraySupertypes(Thread& self, Class* element) {
  std::vector<Class*> types = {classes.Cloneable, classes.Serializable};
  if (element->isPrimitive()) return types;
  std::vector<Class*> elements(element->hashedSupertypes.begin(), element->hashedSupertypes.end());
  std::erase(elements, element);
  if (element->super != nullptr) elements.push_back(element->super);
  // Put the most specific types first, since creating their arrays also creates most of the others.
  std::ranges::stable_sort(elements, std::greater(), [](Class* type) { return type->hashedSupertypes.size(); });
  for (Class* type : elements) types.push_back(MOKA_TRY(arrayClassOf(self, type)));
  return types;
}

}  // namespace

Result<Class*> arrayClassOf(Thread& self, Class* element) {
  if (Class* known = element->arrayClass) return known;
  if (element->name.find_first_not_of('[') >= kMaxArrayDimensions) {
    return raise(self, Error::IllegalArgument, "an array has at most {} dimensions", kMaxArrayDimensions);
  }
  Class* innermost = element;
  size_t dimensions = 1;
  for (; innermost->isArray(); dimensions++) innermost = innermost->element;
  if (size_t count = innermost->hashedSupertypes.size(); count * dimensions > kMaxArraysOfSupertypes) {
    return raise(self, Error::Linkage, "{} has so many supertypes that an array of it has at most {} dimensions",
                 innermost->externalName(), kMaxArraysOfSupertypes / count);
  }
  MOKA_TRY(checkStackRoom(self));
  std::vector<Class*> supertypes = MOKA_TRY(arraySupertypes(self, element));
  MOKA_TRY(metaspace::checkRoomToRun(self));
  ClassGroup& group = *element->group;
  uint32_t vtableLength = classes.Object->vtableLength;
  Class* klass = allocateClass(*element->loader, group, "[" + element->descriptor(), classes.Object, vtableLength);
  klass->kind = element->isPrimitive() ? ClassKind::PrimitiveArray : ClassKind::ReferenceArray;
  klass->element = element;
  klass->elementType = element->basicType();
  klass->elementShift = std::countr_zero(static_cast<unsigned>(heap::sizeOf(klass->elementType)));
  klass->flags = (element->flags & access::kPublic) | access::kFinal | access::kAbstract;
  klass->modifiers = (element->modifiers & (access::kPublic | access::kProtected | access::kPrivate)) | access::kFinal |
                     access::kAbstract;
  klass->package = element->package;
  klass->interfaces = group.arena.copy(std::vector{classes.Cloneable, classes.Serializable});
  klass->state = ClassState::Initialized;
  std::copy_n(classes.Object->vtable(), vtableLength, klass->vtable());
  layOutSupertypes(klass, group.arena, supertypes);
  MOKA_TRY(makeMirror(self, klass));

  std::lock_guard lock(arrayMutex);
  if (element->arrayClass == nullptr) {
    element->arrayClass = klass;
    group.add(klass);
  }
  return element->arrayClass.get();
}

Result<Handle> newArrayOf(Thread& self, Class* element, int32_t length) {
  return newArray(self, MOKA_TRY(arrayClassOf(self, element)), length);
}

}  // namespace moka
