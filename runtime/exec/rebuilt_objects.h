// Allocates and fills the objects that escape analysis removed from a compiled frame, because the interpreter or a
// debugger needs real ones.
#pragma once

#include <vector>

#include "runtime/code/frame.h"
#include "runtime/object/heap_reserve.h"

namespace moka {

class RebuiltObjects {
 public:
  explicit RebuiltObjects(const Frame& frame) : frame_(frame) {}

  // Makes all the objects of a scope. Returns false if the heap has no room. It may collect first, but the objects are
  // not roots: no safepoint may follow until they have been stored in some.
  [[nodiscard]] bool make(Thread& self, const Scope& innermost, WhenSpent whenSpent);

  // Reads a value of the scope or its callers, like Frame::read(). A virtual object gives its rebuilt one.
  Slot read(Location location) const;

 private:
  struct Entry {
    const ObjectRecipe* recipe;
    const Location* values;
    size_t bytes;  // 0 if the object exists already, or is null.
    Object* object;
  };

  Object* cachedBox(const Entry& entry) const;
  size_t bytesFor(const Entry& entry) const;
  Object* create(const Entry& entry, char* memory) const;
  void fill(const Entry& entry) const;

  const Frame& frame_;
  std::vector<Entry> entries_;
};

}  // namespace moka
