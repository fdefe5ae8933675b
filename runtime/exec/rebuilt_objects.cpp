// All objects of a frame come from one allocation, and are filled once each has its address. So they may form cycles.
#include "runtime/exec/rebuilt_objects.h"

#include <algorithm>
#include <atomic>
#include <cstring>

#include "runtime/code/compiled_method.h"
#include "runtime/link/box_cache.h"
#include "runtime/object/heap.h"
#include "runtime/object/well_known.h"

namespace moka {

bool RebuiltObjects::make(Thread& self, const Scope& innermost, WhenSpent whenSpent) {
  if (innermost.firstRecipe == Scope::kNone) return true;
  const CodeImage& image = frame_.code().image;
  const Location* values =
      image.values.data() + innermost.firstValue + innermost.localCount + innermost.stackCount + innermost.lockCount;
  size_t total = 0;
  for (const ObjectRecipe* recipe = &image.recipes[innermost.firstRecipe];; recipe++) {
    Entry& entry = entries_.emplace_back(Entry{recipe, values, 0, nullptr});
    total += entry.bytes = bytesFor(entry);
    values += ObjectRecipe::kFirstField + recipe->fieldCount;
    if (recipe->isLast) break;
  }

  char* memory = total != 0 ? heapReserve->allocateOverdrawing(self, total, Overdraft::Frame, whenSpent) : nullptr;
  if (total != 0 && memory == nullptr) return false;
  for (Entry& entry : entries_) {
    entry.object = create(entry, memory);
    memory += entry.bytes;
  }
  for (const Entry& entry : entries_) {
    if (entry.bytes != 0) fill(entry);
  }
  // The constructors have already run, so no later fence orders the headers and final fields before a publishing store.
  std::atomic_thread_fence(std::memory_order_release);
  return true;
}

Slot RebuiltObjects::read(Location location) const {
  if (location.kind() != Location::Kind::Virtual) return frame_.read(location);
  auto entry = std::ranges::find(entries_, location.payload(), [](const Entry& it) { return it.recipe->id; });
  MOKA_CHECK(entry != entries_.end());
  if (entry->object != nullptr || frame_.read(entry->values[0]).i != static_cast<int>(Presence::Existing)) {
    return {.ref = entry->object};
  }
  return read(entry->values[1]);
}

// The shared box that valueOf() would have returned for this entry, or null if it is no box or is outside the cache.
Object* RebuiltObjects::cachedBox(const Entry& entry) const {
  const ObjectRecipe& recipe = *entry.recipe;
  if (recipe.length != kBoxLength) return nullptr;
  Slot value = recipe.fieldCount != 0 ? frame_.read(entry.values[ObjectRecipe::kFirstField]) : Slot{};
  return BoxCache::of(recipe.klass).find(recipe.klass == classes.Long ? value.l : value.i);
}

size_t RebuiltObjects::bytesFor(const Entry& entry) const {
  if (frame_.read(entry.values[0]).i != static_cast<int>(Presence::Virtual) || cachedBox(entry) != nullptr) return 0;
  const ObjectRecipe& recipe = *entry.recipe;
  return recipe.length >= 0 ? arraySize(recipe.klass, recipe.length) : recipe.klass->instanceSize;
}

// Writes the header of one object, and returns it. Returns null if the entry stands for null or for an existing object.
// read() finds the latter, which may be another rebuilt one.
Object* RebuiltObjects::create(const Entry& entry, char* memory) const {
  if (frame_.read(entry.values[0]).i != static_cast<int>(Presence::Virtual)) return nullptr;
  if (entry.bytes == 0) return cachedBox(entry);
  std::memset(memory, 0, entry.bytes);
  auto* object = reinterpret_cast<Object*>(memory);
  object->classWord = lowAddress(entry.recipe->klass);
  if (entry.recipe->length >= 0) object->at<int32_t>(Object::kLengthOffset) = entry.recipe->length;
  return object;
}

void RebuiltObjects::fill(const Entry& entry) const {
  const RecipeField* fields = frame_.code().image.recipeFields.data() + entry.recipe->firstField;
  for (int i = 0; i < entry.recipe->fieldCount; i++) {
    Slot value = read(entry.values[ObjectRecipe::kFirstField + i]);
    if (fields[i].size == 0) {
      heap::store(entry.object, fields[i].offset, value.ref);
    } else {
      std::memcpy(entry.object->address(fields[i].offset), &value, fields[i].size);
    }
  }
}

}  // namespace moka
