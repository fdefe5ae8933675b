// The objects that escape analysis removed from a compiled frame, made for the interpreter.
#pragma once

#include <vector>

#include "runtime/code/frame.h"
#include "runtime/object/heap_reserve.h"

namespace moka::jit {

class RebuiltObjects {
 public:
  explicit RebuiltObjects(const Frame& frame) : frame_(frame) {}

  // May collect before it makes anything. The objects are not roots: no safepoint may follow until they are in frames.
  // False if the heap has no room for them.
  [[nodiscard]] bool make(Thread& self, const Scope& innermost, WhenSpent whenSpent);

  // Frame::read(), for any value of the scope and its callers.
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

}  // namespace moka::jit
