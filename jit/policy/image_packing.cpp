#include "jit/policy/image_packing.h"

#include <memory_resource>
#include <span>
#include <string_view>
#include <unordered_map>

namespace moka::jit {
namespace {

// Builds a table of lists in which equal ones share their place. The lists that it is given must outlive it.
template <typename Entry>
class SharedLists {
 public:
  explicit SharedLists(size_t mostLists) { starts_.reserve(mostLists); }

  // Returns the index at which the list starts.
  uint32_t add(std::span<const Entry> list) {
    static_assert(std::has_unique_object_representations_v<Entry>, "entries are compared as bytes");
    std::string_view bytes(reinterpret_cast<const char*>(list.data()), list.size_bytes());
    auto [known, isNew] = starts_.try_emplace(bytes, table_.size());
    if (isNew) table_.insert(table_.end(), list.begin(), list.end());
    return known->second;
  }

  std::vector<Entry> finish() const { return table_; }  // A copy has no spare capacity.

 private:
  std::pmr::monotonic_buffer_resource memory_;
  std::pmr::unordered_map<std::string_view, uint32_t> starts_{&memory_};
  std::vector<Entry> table_;
};

size_t valueCountOf(const CodeImage& image, const Scope& scope) {
  size_t count = scope.localCount + scope.stackCount + scope.lockCount;
  for (int32_t index = scope.firstRecipe; index != Scope::kNone; index++) {
    count += ObjectRecipe::kFirstField + image.recipes[index].fieldCount;
    if (image.recipes[index].isLast) break;
  }
  return count;
}

// A scope's caller comes before it, and so has its new index already.
void shareScopes(CodeImage& image) {
  SharedLists<Location> values(image.scopes.size());
  SharedLists<Scope> scopes(image.scopes.size());
  std::vector<int32_t> newIndexes;
  auto renumber = [&](int32_t& scope) { scope = scope != Scope::kNone ? newIndexes.at(scope) : scope; };
  for (Scope& scope : image.scopes) {
    scope.firstValue = values.add(std::span(image.values).subspan(scope.firstValue, valueCountOf(image, scope)));
    renumber(scope.caller);
    newIndexes.push_back(static_cast<int32_t>(scopes.add({&scope, 1})));
  }
  for (ReturnPoint& site : image.sites) renumber(site.scope);
  image.values = values.finish();
  image.scopes = scopes.finish();
}

void shareRoots(CodeImage& image) {
  SharedLists<RootLocation> roots(image.sites.size());
  for (ReturnPoint& site : image.sites)
    site.firstRoot = roots.add(std::span(image.roots).subspan(site.firstRoot, site.rootCount));
  image.roots = roots.finish();
}

}  // namespace

void pack(CodeImage& image) {
  shareScopes(image);
  shareRoots(image);
  auto shrink = [](auto&... tables) { (tables.shrink_to_fit(), ...); };
  shrink(image.sites, image.recipes, image.recipeFields, image.constants, image.nullChecks, image.traps);
}

}  // namespace moka::jit
