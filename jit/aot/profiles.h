// Keeps the profiles from which optimised code was made. Saved code gathers none, so a later run that must compile one
// of its methods again would otherwise know nothing about it. Only save() reaches a safepoint.
#pragma once

#include <unordered_map>

#include "jit/aot/records.h"
#include "jit/aot/store.h"

namespace moka::jit::aot {

class Profiles {
 public:
  explicit Profiles(Store& store) : store_(store) {}

  // Saves the method's profile and failures, unless they say little that is not saved already.
  void save(Method& method, CodeEstimate estimate);
  // Adds the saved ones to the method's own. Only the first call for a method does anything.
  void recall(Method& method);
  void markUsed(uint64_t key);

  // What an earlier run found out about the method's own compilations.
  struct Lessons {
    CodeEstimate estimate;
    std::vector<uint32_t> unsteadyFields;
  };
  Lessons lessonsOf(Method& method);
  void noteUnsteady(Method& method, uint32_t field);

 private:
  Item* itemOf(uint64_t key);
  std::optional<SavedProfile> read(Method& method);

  Store& store_;
  Mutex mutex_{LockRank::Leaf};
  std::unordered_map<uint64_t, Lessons> lessons_;  // By key, for the methods that have been read or have learnt any.
};

}  // namespace moka::jit::aot
