// Recognises a class in another run. Its fingerprint covers the bytes that were defined, how the VM treats them, and
// the fingerprints of its supertypes. So classes with one fingerprint have the same layout, tables and bytecode.
//
// Several classes may have one fingerprint, if two loaders define the same bytes or two lambdas are alike. They are
// called twins. Every function here needs a Running thread, and reaches no safepoint.
#pragma once

#include <memory_resource>
#include <unordered_map>
#include <vector>

#include "jit/aot/digest.h"
#include "runtime/object/method.h"

namespace moka::jit::aot {

using Fingerprint = Digest;

// Takes the fingerprints of the classes that are loaded, and from now on of each new one.
void startFingerprinting();

Fingerprint fingerprintOf(Class* klass);

// The loaded classes with this fingerprint, oldest first. If some belong to the loader, only those. Arrays are left
// out.
std::vector<Class*> classesWith(Fingerprint fingerprint, const Loader* preferred);

// Whether the class is still as it was defined, and not as an agent has redefined it.
inline bool isOriginal(const Class* klass) { return klass->current == klass->original; }

// What the records of a method are filed under. Methods may share a key, so a record also names its class in full.
inline uint64_t keyOf(Fingerprint holder, size_t methodIndex) { return holder.low << 16 | methodIndex; }
inline size_t indexOf(const Method& method) { return &method - method.holder->methods.data(); }
inline uint64_t keyOf(const Method& method) { return keyOf(fingerprintOf(method.holder), indexOf(method)); }

// The classes that one piece of code names, with all their supertypes. The compilers fold subtype tests. Those come out
// the same in two runs if there are no twins here in either, for then the fingerprints decide them. Hidden twins do no
// harm, as nothing extends them.
class Lineage {
 public:
  explicit Lineage(size_t expectedCount = 0) : classes_(expectedCount, &memory_) {}

  // Returns false if the class or a supertype is the twin of one that is here.
  bool add(Class* klass);
  Class* find(Fingerprint fingerprint) const;

 private:
  std::pmr::monotonic_buffer_resource memory_;
  std::pmr::unordered_map<Fingerprint, Class*, Digest::Hash> classes_;
};

}  // namespace moka::jit::aot
