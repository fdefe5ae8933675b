#include "runtime/object/layout.h"

#include <algorithm>
#include <array>
#include <bit>

#include "runtime/base/flags.h"
#include "runtime/object/contended_fields.h"
#include "runtime/object/heap.h"
#include "runtime/object/layout_drawing.h"

namespace moka {
namespace {

// Primitives go widest first. A width of 0 stands for the references.
using FieldOrder = std::array<uint32_t, 5>;
constexpr FieldOrder kReferencesFirst = {0, 8, 4, 2, 1};
constexpr FieldOrder kReferencesLast = {8, 4, 2, 1, 0};

// Whether the last of a class's fields is a reference.
bool endsWithReference(const Class* klass) {
  const Field* last = nullptr;
  for (; klass != nullptr; klass = klass->super) {
    for (const Field& field : klass->fields) {
      if (!field.isStatic() && (last == nullptr || field.offset > last->offset)) last = &field;
    }
  }
  return last != nullptr && last->type == BasicType::Reference;
}

const FieldOrder& fieldOrderAfter(const Class* super) {
  bool areFirst = flags::FieldsAllocationStyle == 0 || (flags::FieldsAllocationStyle == 2 && endsWithReference(super));
  return areFirst ? kReferencesFirst : kReferencesLast;
}

// Returns the offset from which a subclass may fill gaps, which is the end of the last padding for @Contended. A class
// with such padding is recognised by ending with at least a whole unused word, which no other class does.
uint32_t endOfPadding(const Class* klass) {
  for (; klass != nullptr && klass->super != nullptr; klass = klass->super) {
    uint32_t end = klass->super->instanceSize;
    for (const Field& field : klass->fields) {
      if (!field.isStatic()) end = std::max<uint32_t>(end, field.offset + heap::sizeOf(field.type));
    }
    if (klass->instanceSize - end >= Object::kAlignment) return klass->instanceSize;
  }
  return Object::kHeaderSize;
}

// Places fields by first fit, using a map of the bytes in use. With -XX:-CompactFields, each field goes after all those
// already placed.
class FieldPlacer {
 public:
  explicit FieldPlacer(uint32_t start) : used_(start, 1), floor_(start) {}

  void occupy(uint32_t offset, uint32_t size) {
    if (used_.size() < offset + size) used_.resize(offset + size);
    std::fill_n(used_.begin() + offset, size, 1);
  }

  // Appends padding. No later field is placed before it or inside it.
  void pad(uint32_t bytes) {
    if (bytes == 0) return;
    floor_ = size() + bytes;
    used_.resize(floor_);
  }

  void place(const std::vector<Field*>& fields, const FieldOrder& order, std::vector<ReferenceRun>& references) {
    for (uint32_t size : order) {
      uint32_t width = size == 0 ? heap::referenceSize() : size;
      uint32_t offset = alignUp(flags::CompactFields ? floor_ : used_.size(), width);
      for (Field* field : fields) {
        if (static_cast<uint32_t>(primitiveSize(field->type)) != size) continue;
        while (!isFree(offset, width)) offset += width;
        occupy(offset, width);
        field->offset = static_cast<int32_t>(offset);
        if (size == 0 && !isReferent(*field)) addReference(references, offset);
      }
    }
  }

  uint32_t size() const { return alignUp(used_.size(), Object::kAlignment); }

 private:
  bool isFree(size_t offset, size_t size) const {
    for (size_t i = offset; i < std::min(offset + size, used_.size()); i++) {
      if (used_[i] != 0) return false;
    }
    return true;
  }

  static bool isReferent(const Field& field) {
    return field.name == "referent" && field.holder->name == "java/lang/ref/Reference";
  }

  static void addReference(std::vector<ReferenceRun>& runs, uint32_t offset) {
    if (!runs.empty() && runs.back().offset + runs.back().count * heap::referenceSize() == offset) {
      runs.back().count++;
    } else {
      runs.push_back({offset, 1});
    }
  }

  std::vector<uint8_t> used_;
  size_t floor_;
};

// Builds the class's collision-free hash table of supertypes. It tries multipliers, in ever larger tables, until no two
// types collide.
void hashSupertypes(Class* klass, Arena& arena) {
  constexpr int kTriesPerSize = 32;
  constexpr size_t kMaxSize = size_t{1} << 16;
  uint32_t multiplier = 0x9E3779B1;
  std::vector<uint32_t> usedInTry;
  for (uint32_t attempt = 1, size = std::bit_ceil(klass->hashedSupertypes.size());; attempt++) {
    klass->supertypeMultiplier = multiplier;
    klass->supertypeMask = (size - 1) * sizeof(Supertype);
    auto indexOf = [&](Class* type) {
      return ((lowAddress(type) * multiplier >> Class::kSupertypeShift) & klass->supertypeMask) / sizeof(Supertype);
    };
    usedInTry.resize(size);
    auto isFirst = [&](Class* type) { return std::exchange(usedInTry[indexOf(type)], attempt) != attempt; };
    if (std::all_of(klass->hashedSupertypes.begin(), klass->hashedSupertypes.end(), isFirst)) {
      std::span<Supertype> table = arena.array<Supertype>(size);
      for (Class* type : klass->hashedSupertypes) table[indexOf(type)].klass = type;
      klass->supertypes = table.data();
      return;
    }
    multiplier = (multiplier * 0x2C9277B5 + 0xAC564B05) | 1;
    if (attempt % kTriesPerSize == 0 && size < kMaxSize) size *= 2;
  }
}

}  // namespace

void layOutInstanceFields(Class* klass, Arena& arena) {
  FieldPlacer placer(flags::CompactFields || klass->super == nullptr ? endOfPadding(klass->super)
                                                                     : klass->super->instanceSize);
  std::vector<ReferenceRun> references;
  if (klass->super != nullptr) references.assign(klass->super->references.begin(), klass->super->references.end());
  for (Class* ancestor = klass->super; ancestor != nullptr; ancestor = ancestor->super) {
    for (const Field& field : ancestor->fields) {
      if (!field.isStatic()) placer.occupy(field.offset, heap::sizeOf(field.type));
    }
  }
  FieldGroups groups = groupInstanceFields(klass);
  const FieldOrder& order = fieldOrderAfter(klass->super);
  if (groups.isClassContended) placer.pad(flags::ContendedPaddingWidth);
  placer.place(groups.plain, order, references);
  for (const std::vector<Field*>& group : groups.contended) {
    placer.pad(flags::ContendedPaddingWidth);
    placer.place(group, order, references);
  }
  if (groups.isClassContended || !groups.contended.empty()) placer.pad(flags::ContendedPaddingWidth);
  klass->instanceSize = placer.size();
  klass->references = arena.copy(references);
  drawLayoutIfAsked(klass);
}

void layOutStaticFields(Class* klass, Arena& arena, uint32_t start) {
  FieldPlacer placer(start);
  std::vector<ReferenceRun> references;
  std::vector<Field*> fields;
  for (Field& field : klass->fields) {
    if (field.isStatic()) fields.push_back(&field);
  }
  placer.place(fields, fieldOrderAfter(nullptr), references);
  klass->mirrorSize = placer.size();
  klass->staticReferences = arena.copy(references);
}

void layOutSupertypes(Class* klass, Arena& arena, std::span<Class* const> others) {
  std::vector<Class*> hashed;
  if (Class* super = klass->super) {
    std::copy_n(super->display, Class::kDisplaySize, klass->display);
    klass->depth = super->depth + 1;
    hashed.assign(super->hashedSupertypes.begin(), super->hashedSupertypes.end());
  }
  for (Class* other : others) {
    // Already listed, and so are its supertypes.
    if (std::ranges::find(hashed, other) != hashed.end()) continue;
    for (Class* type : other->hashedSupertypes) {
      if (std::ranges::find(hashed, type) == hashed.end()) hashed.push_back(type);
    }
  }
  if (klass->isInterface() || klass->isArray() || klass->isPrimitive() || klass->depth >= Class::kDisplaySize) {
    hashed.push_back(klass);
  } else {
    klass->display[klass->depth] = klass;
    klass->displayOffset = offsetof(Class, display) + klass->depth * sizeof(Low<Class>);
  }
  klass->hashedSupertypes = arena.copy(hashed);
  hashSupertypes(klass, arena);
}

}  // namespace moka
