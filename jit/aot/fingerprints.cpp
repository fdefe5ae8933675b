#include "jit/aot/fingerprints.h"

#include <algorithm>

#include "runtime/bytecode/constant_pool.h"
#include "runtime/link/loader.h"
#include "runtime/object/events.h"
#include "runtime/object/well_known.h"

namespace moka::jit::aot {
namespace {

constexpr size_t kMostTwins = 64;  // Older ones are no longer found by their fingerprint.

Mutex mutex{LockRank::Leaf};  // Guards the twins.
std::unordered_map<Fingerprint, std::vector<Class*>, Digest::Hash> twins;

// Whether the text of the class's name is also that of a member, its own or another's, or of a string.
bool sharesItsName(const Class& klass) {
  const ConstantPool& pool = *klass.pool;
  int text = pool.first(pool.thisIndex);
  for (int index = 1; index < pool.size(); index++) {
    PoolTag tag = pool.tag(index);
    if ((tag == PoolTag::NameAndType || tag == PoolTag::String) && pool.first(index) == text) return true;
  }
  return std::ranges::count(klass.methods, pool.utf8(text), &Method::name) != 0 ||
         std::ranges::count(klass.fields, pool.utf8(text), &Field::name) != 0;
}

// The JDK numbers the classes that it generates in the order in which they are needed, so the number at the end of such
// a class's own name is left out.
void addContents(Digester& digester, const Class& klass) {
  Bytes contents = klass.original->contents();
  std::string_view name = klass.pool->text(klass.pool->thisIndex);
  if ((!klass.isHidden && !klass.isMagicAccessor) || sharesItsName(klass)) return digester.add(Digest::of(contents));
  size_t nameStart = reinterpret_cast<const uint8_t*>(name.data()) - contents.data();
  digester.add(Digest::of(contents.first(nameStart - sizeof(uint16_t))));  // Up to the name's length.
  digester.addText(name.substr(0, name.find_last_not_of("0123456789") + 1));
  digester.add(Digest::of(contents.subspan(nameStart + name.size())));
}

Fingerprint computeFingerprint(const Class& klass) {
  if (klass.isPrimitive()) return Digest::of(klass.name);
  Digester digester;
  if (klass.isArray()) {
    digester.add(fingerprintOf(klass.element));
    return digester.digest();
  }
  addContents(digester, klass);
  digester.add(klass.majorVersion);
  digester.add(klass.instanceSize);
  for (bool trait :
       {klass.loader->isBoot(), klass.isPrivileged, klass.isHidden, klass.isMagicAccessor, klass.hasFinalizer})
    digester.add(trait);
  // Which methods it overrides depends on which ancestors are in its package, and so on their loaders.
  for (Class* ancestor = klass.super; ancestor != nullptr; ancestor = ancestor->super)
    digester.add(ancestor->package == klass.package);
  if (klass.super != nullptr) digester.add(fingerprintOf(klass.super));
  for (Class* interface : klass.interfaces) digester.add(fingerprintOf(interface));
  return digester.digest();
}

void forget(const WorldStopped& /*world*/, const Unloading& unloading) {
  std::lock_guard lock(mutex);
  for (Class* klass : unloading.classes) {
    auto alike = twins.find({klass->fingerprintLow, klass->fingerprintHigh});
    if (alike == twins.end()) continue;
    std::erase(alike->second, klass);
    if (alike->second.empty()) twins.erase(alike);
  }
}

}  // namespace

void startFingerprinting() {
  events::classesUnloading.listen(forget);
  events::classLoaded.listen([](Thread& /*self*/, Class& klass) { fingerprintOf(&klass); });
  for (Class* klass : ClassGroup::allClasses(NoSafepointScope())) fingerprintOf(klass);
}

Fingerprint fingerprintOf(Class* klass) {
  if (uint64_t low = klass->fingerprintLow; low != 0) return {low, klass->fingerprintHigh};
  Fingerprint fingerprint = computeFingerprint(*klass);
  fingerprint.low |= uint64_t{1} << 63;
  std::lock_guard lock(mutex);
  klass->fingerprintHigh = fingerprint.high;
  if (klass->fingerprintLow.exchange(fingerprint.low) == 0 && !klass->isArray()) {
    std::vector<Class*>& alike = twins[fingerprint];
    if (alike.size() == kMostTwins) alike.erase(alike.begin());
    alike.push_back(klass);
  }
  return fingerprint;
}

std::vector<Class*> classesWith(Fingerprint fingerprint, const Loader* preferred) {
  std::lock_guard lock(mutex);
  auto known = twins.find(fingerprint);
  if (known == twins.end()) return {};
  std::vector<Class*> found = known->second;
  auto isForeign = [&](const Class* klass) { return klass->loader != preferred; };
  if (!std::ranges::all_of(found, isForeign)) std::erase_if(found, isForeign);
  return found;
}

bool Lineage::add(Class* klass) {
  while (klass->isArray()) klass = klass->element;
  // True if the class is new. Its supertypes are here already otherwise.
  bool hasTwins = false;
  auto enter = [&](Class* type) {
    auto [known, isNew] = classes_.try_emplace(fingerprintOf(type), type);
    hasTwins |= known->second != type;
    return isNew;
  };
  if (!klass->isHidden && !enter(klass)) return !hasTwins;
  for (Class* ancestor = klass->super; ancestor != nullptr; ancestor = ancestor->super) enter(ancestor);
  for (Class* type : klass->hashedSupertypes) {
    if (type != klass) enter(type);
  }
  return !hasTwins;
}

Class* Lineage::find(Fingerprint fingerprint) const {
  auto known = classes_.find(fingerprint);
  return known != classes_.end() ? known->second : nullptr;
}

}  // namespace moka::jit::aot
