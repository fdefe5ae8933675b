#include "runtime/object/class_version.h"

#include <algorithm>

#include "runtime/bytecode/constant_pool.h"
#include "runtime/object/method.h"

namespace moka {

// A class is parsed in place and keeps no length, so the end is found by skipping its attributes, which come last.
Bytes ClassVersion::contents() const {
  const uint8_t* end = attributes.table.get() + 2;
  for (int count = readU2(end - 2); count > 0; count--) end += 6 + readU4(end + 2);
  return {pool->entries[1].get(), end};
}

std::vector<Method*> methodIdentitiesOf(const Class& klass) {
  std::vector<Method*> identities;
  for (Method& method : klass.methods) identities.push_back(&method);
  if (ClassVersion* version = klass.current) std::ranges::copy(version->addedMethods, std::back_inserter(identities));
  return identities;
}

Method& methodIdentityAt(const Class& klass, size_t index) {
  size_t firstAdded = klass.methods.size();
  return index < firstAdded ? klass.methods[index] : *klass.current->addedMethods[index - firstAdded];
}

size_t indexOfIdentity(const Method& identity) {
  const Class& klass = *identity.holder;
  if (identity.version == klass.original) return &identity - klass.methods.data();
  std::span<Method*> added = klass.current->addedMethods;
  return klass.methods.size() + (std::ranges::find(added, &identity) - added.begin());
}

std::vector<Method*> declaredMethodsOf(const Class& klass) {
  std::vector<Method*> declared = methodIdentitiesOf(klass);
  std::erase_if(declared, [](Method* identity) { return identity->isDeleted(); });
  return declared;
}

}  // namespace moka
