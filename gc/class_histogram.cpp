#include "gc/class_histogram.h"

#include <fmt/core.h>

#include <algorithm>

#include "runtime/link/modules.h"

namespace moka::gc {
namespace {

std::string nameWithModule(const Class* klass) {
  const Module& module = *klass->package->module;
  if (!module.isNamed()) return klass->externalName();
  return fmt::format("{} ({}{}{})", klass->externalName(), module.name, module.version.empty() ? "" : "@",
                     module.version);
}

}  // namespace

void ClassHistogram::add(Object* object) {
  Count& count = counts_[object->klass()];
  count.instances++;
  count.bytes += objectSize(object, object->klass());
}

std::string ClassHistogram::text() const {
  using Row = std::pair<const Class*, Count>;
  std::vector<Row> rows(counts_.begin(), counts_.end());
  std::ranges::sort(rows, [](const Row& a, const Row& b) {
    return a.second.bytes != b.second.bytes ? a.second.bytes > b.second.bytes : a.first->name < b.first->name;
  });
  std::string text = fmt::format(" num     #instances         #bytes  class name (module)\n{:-<55}\n", "");
  Count total;
  size_t rank = 0;
  for (const auto& [klass, count] : rows) {
    text += fmt::format("{:4}: {:13} {:14}  {}\n", ++rank, count.instances, count.bytes, nameWithModule(klass));
    total.instances += count.instances;
    total.bytes += count.bytes;
  }
  return text + fmt::format("Total {:13} {:14}\n", total.instances, total.bytes);
}

}  // namespace moka::gc
