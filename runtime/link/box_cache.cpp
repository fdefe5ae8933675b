#include "runtime/link/box_cache.h"

#include <fmt/core.h>

#include "runtime/link/loader.h"
#include "runtime/object/heap.h"
#include "runtime/object/well_known.h"

namespace moka {

BoxCache BoxCache::of(const Class* box) {
  std::string_view simpleName = box->name.substr(box->name.rfind('/') + 1);
  Class* holder = Loader::boot().findLoaded(fmt::format("{}${}Cache", box->name, simpleName));
  Field* field = holder != nullptr && holder->isInitialized() ? holder->findField("cache") : nullptr;
  if (field == nullptr) return {};
  return {heap::load(holder->mirror().get(), field->offset), box == classes.Character ? 0 : INT8_MIN};
}

Object* BoxCache::find(int64_t value) const {
  bool isCached = value >= lowest && value < int64_t{lowest} + boxes->length();
  return isCached ? heap::loadElement(boxes, static_cast<int32_t>(value - lowest)) : nullptr;
}

}  // namespace moka
