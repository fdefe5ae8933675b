// Roots outside threads: slots that keep their address while the collector updates their content.
#pragma once

#include <memory>
#include <unordered_set>
#include <vector>

#include "runtime/base/mutex.h"
#include "runtime/object/object.h"

namespace moka {

class RootVisitor {
 public:
  // The slot may hold null. A visitor that moves the object updates the slot before it returns.
  virtual void visit(Object** slot) = 0;

 protected:
  ~RootVisitor() = default;
};

enum class Strength : uint8_t {
  Strong,
  Weak,
  Owned,  // Strong in a young collection. A full one marks from a slot only if it reaches the slot's owner.
};

struct RootChunk;

// Only a thread in the VM may change a set, so a collection needs no lock. The collector nulls a dead weak slot.
class RootSet {
 public:
  explicit RootSet(Strength strength);
  ~RootSet();

  // The slot is in low memory, where metadata and code can name it.
  Object** add(Object* object);
  // For what a program can ask for without end. Low memory is too scarce for that.
  Object** addAnywhere(Object* object);
  void release(Object** slot);
  bool contains(Object** slot);
  static void store(Object** slot, Object* object);

  void visit(RootVisitor& visitor);
  // With youngOnly, skips slots that are known to hold no young object, and Strong includes Owned.
  static void visitAll(Strength strength, bool youngOnly, RootVisitor& visitor);

 private:
  // The slots that the set can hand out, in one kind of memory.
  struct Supply {
    std::vector<Object**> released;
    RootChunk* newest = nullptr;
    uint32_t unusedSlots = 0;  // At the start of the newest chunk.
  };

  Object** add(Object* object, bool isLow);

  Mutex mutex_{LockRank::RootSet};
  Strength strength_;
  uint32_t index_;  // Among the sets of that strength.
  std::vector<RootChunk*> chunks_;
  std::unique_ptr<std::unordered_set<RootChunk*>> chunkIndex_;  // Made and brought up to date by contains().
  Supply supplies_[2];                                          // By RootChunk::isLow.
};

// For what belongs to no class loader.
RootSet& globalRoots();
RootSet& weakRoots();

}  // namespace moka
