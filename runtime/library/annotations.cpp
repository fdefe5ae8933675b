#include "runtime/library/annotations.h"

#include <unordered_map>

#include "runtime/bytecode/constant_pool.h"
#include "runtime/library/support.h"
#include "runtime/object/events.h"

namespace moka::library {
namespace {

struct LaterConstants {
  std::vector<std::string> entries;
  std::unordered_map<std::string, int> positions;
};

Mutex mutex{LockRank::Leaf};
std::unordered_map<Class*, LaterConstants> laterConstants;

const Subscription kOnUnloading(events::classesUnloading,
                                [](const WorldStopped& /*world*/, const Unloading& unloading) {
                                  for (Class* klass : unloading.classes) laterConstants.erase(klass);
                                });

// The bytes of a pool's entry, if it is of a kind that annotations use. Otherwise empty.
std::string entryAt(const ConstantPool& pool, int index) {
  size_t bytes = 0;
  switch (pool.tag(index)) {
    case PoolTag::Utf8: bytes = 3 + pool.utf8(index).size(); break;
    case PoolTag::Integer:
    case PoolTag::Float: bytes = 5; break;
    case PoolTag::Long:
    case PoolTag::Double: bytes = 9; break;
    default: return {};
  }
  return {reinterpret_cast<const char*>(pool.entries[index].get()), bytes};
}

// The lasting index of a later version's constant. It is zero, which the JDK refuses, if there is no such constant or
// no index is left.
uint16_t lastingIndexOf(const ClassVersion& version, int index) {
  const ConstantPool& first = *version.holder->pool;
  std::string entry = entryAt(*version.pool, index);
  if (entry.empty()) return 0;
  if (entry == entryAt(first, index)) return index;
  std::lock_guard lock(mutex);
  LaterConstants& later = laterConstants[version.holder];
  auto [known, isNew] = later.positions.try_emplace(entry, static_cast<int>(later.entries.size()));
  if (isNew) later.entries.push_back(entry);
  int lasting = first.size() + known->second;
  return lasting <= UINT16_MAX ? lasting : 0;
}

// Walks the structures of JVMS 4.7.16 to 4.7.22, and replaces each index in a copy of them. It stops at anything that
// is malformed, which the JDK then reports.
class Renumbering {
 public:
  Renumbering(const ClassVersion& version, Bytes attribute)
      : version_(version), bytes_(attribute.begin(), attribute.end()), in_(bytes_) {}

  std::vector<uint8_t> of(std::string_view name) && {
    if (name == "AnnotationDefault") {
      value(0);
    } else {
      int lists = name == "RuntimeVisibleParameterAnnotations" ? in_.u1() : 1;
      for (; lists > 0; lists--) annotations(name == "RuntimeVisibleTypeAnnotations");
    }
    return std::move(bytes_);
  }

 private:
  static constexpr int kMaxDepth = 256;

  void index() {
    auto* at = const_cast<uint8_t*>(in_.position());
    uint16_t old = in_.u2();
    if (in_.truncated()) return;
    uint16_t lasting = lastingIndexOf(version_, old);
    at[0] = lasting >> 8;
    at[1] = lasting & 0xff;
  }

  void annotations(bool haveTargets) {
    for (int count = in_.u2(); count > 0 && !in_.truncated(); count--) {
      if (haveTargets) skipTarget();
      annotation(0);
    }
  }

  // Says which use of a type is annotated. The targets in code do not occur here.
  void skipTarget() {
    uint8_t kind = in_.u1();
    bool isEmpty = kind >= 0x13 && kind <= 0x15;
    bool isOneByte = kind <= 0x01 || kind == 0x16;
    if (!isEmpty) in_.skip(isOneByte ? 1 : 2);
    in_.skip(size_t{2} * in_.u1());  // The path within the type.
  }

  void annotation(int depth) {
    index();
    for (int pairs = in_.u2(); pairs > 0 && !in_.truncated(); pairs--) {
      index();
      value(depth);
    }
  }

  void value(int depth) {
    if (depth > kMaxDepth) return in_.skip(bytes_.size() + 1);
    uint8_t tag = in_.u1();
    if (tag == '@') return annotation(depth + 1);
    if (tag == '[') {
      for (int count = in_.u2(); count > 0 && !in_.truncated(); count--) value(depth + 1);
      return;
    }
    index();
    if (tag == 'e') index();  // An enum's type is followed by the constant's name.
  }

  const ClassVersion& version_;
  std::vector<uint8_t> bytes_;
  ByteReader in_;
};

}  // namespace

Result<Handle> annotationBytes(Thread& self, const ClassVersion& version, Attributes attributes,
                               std::string_view name) {
  Bytes attribute = attributes.find(*version.pool, name);
  if (attribute.data() == nullptr) return Handle();
  if (&version == version.holder->original) return newByteArray(self, attribute);
  return newByteArray(self, Renumbering(version, attribute).of(name));
}

std::string laterConstant(Class* klass, int index) {
  std::lock_guard lock(mutex);
  auto later = laterConstants.find(klass);
  size_t position = index - klass->pool->size();
  return later != laterConstants.end() && position < later->second.entries.size() ? later->second.entries[position]
                                                                                  : "";
}

}  // namespace moka::library
