// The tags that an agent puts on objects. A tag is a number other than zero, and does not keep its object alive.
#pragma once

#include <unordered_map>

#include "runtime/object/weak_reads.h"
#include "runtime/service/jvmti/environment.h"

namespace moka::jvmti {

// One environment's tags. Its functions need a Running thread, and reach no safepoint.
class TagTable {
 public:
  static TagTable& of(Environment& env);

  // Zero stands for no tag.
  jlong get(Object* object);
  void set(Thread& self, Object* object, jlong tag);

  // Calls `visit(Object*, jlong tag)` for each tagged object that is alive. It must not use the table, and must call
  // keepAlive() for an object that it holds on to.
  template <typename Visit>
  void forEach(Visit visit) {
    std::lock_guard lock(mutex_);
    for (const Entries* entries : {&young_, &old_}) {
      for (const auto& [hash, entry] : *entries) {
        if (Object* object = heap::peekWeakRoot(entry.object)) visit(object, entry.tag);
      }
    }
  }

  // Removes the entries of the objects that have died, and returns their tags.
  std::vector<jlong> takeDead(bool withOld);
  void clear();

 private:
  struct Entry {
    Object** object;  // A weak root.
    jlong tag;
  };
  using Entries = std::unordered_multimap<uint32_t, Entry>;  // By identity hash, which does not change as objects move.

  static Entries::iterator find(Entries& entries, Object* object);

  Mutex mutex_{LockRank::Tables};
  // Two tables, so that a young collection costs no time for the tags of old objects.
  Entries young_;
  Entries old_;
};

}  // namespace moka::jvmti
