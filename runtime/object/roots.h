// The roots that belong to no thread. A root is a slot that keeps its address while the collector updates its content.
#pragma once

#include <memory>
#include <unordered_set>
#include <vector>

#include "runtime/base/mutex.h"
#include "runtime/object/object.h"
#include "runtime/object/world_stopped.h"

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

// A set of root slots of one strength. Only a Running thread may change a set, so a pause can read it without its lock.
// The collector sets a weak slot to null when its object dies.
class RootSet {
 public:
  explicit RootSet(Strength strength);
  ~RootSet();

  // Returns a new slot that holds the object. The slot is in low memory, so metadata and code can refer to it in 32
  // bits.
  Object** add(Object* object);
  // Like add(), but the slot may be at any address. Use it when a program can cause any number of slots, since low
  // memory is scarce.
  Object** addAnywhere(Object* object);
  void release(Object** slot);
  bool contains(Object** slot);
  // Changes the content of a slot. Always use this, because it is the roots' write barrier.
  static void store(Object** slot, Object* object);
  static Strength strengthOf(Object** slot);

  // The objects in the set. Other threads may be running.
  std::vector<Object*> contents();
  // Visits a bounded part of the slots of all sets, while other threads may be running. `position` starts at 0 and
  // says where to go on. Returns false once no part is left.
  static bool visitPart(size_t& position, RootVisitor& visitor);

  void visit(const WorldStopped& world, RootVisitor& visitor);
  // Visits all sets of one strength. With `youngOnly`, it skips the slots that are known to hold no young object, and
  // Strong includes Owned.
  static void visitAll(const WorldStopped& world, Strength strength, bool youngOnly, RootVisitor& visitor);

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

// The strong and weak sets for roots that belong to no class loader.
RootSet& globalRoots();
RootSet& weakRoots();

}  // namespace moka
