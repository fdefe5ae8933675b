#include "jit/aot/class_list.h"

#include <algorithm>

#include "runtime/base/flag_table.h"
#include "runtime/base/log.h"
#include "runtime/base/machine.h"
#include "runtime/link/read_ahead.h"

namespace moka::jit::aot {
namespace {

constexpr uint64_t kKey = 0;
// A run that needs few of them wastes about 8 MB.
constexpr size_t kMostClasses = 1000;
constexpr int64_t kMicrosSavedPerClass = 10;

}  // namespace

void ClassList::startReadingAhead() {
  std::vector<Item*> items = store_.find(kKey);
  std::optional<std::vector<uint8_t>> list = items.empty() ? std::nullopt : readRecord(*items.front(), 0);
  if (!list) return;
  items.front()->isUsed = true;
  savedLength_ = std::ranges::count(*list, '\n');
  if (machine::processorCount() == 1 || flags::wasSet("MaxMetaspaceSize")) return;
  log::info(log::Tag::Aot, "Reading {} classes ahead", savedLength_);
  read_ahead::start({list->begin(), list->end()});
}

void ClassList::update() {
  if (savedLength_ == kMostClasses) return;
  std::string list = read_ahead::listLoadedClasses(kMostClasses);
  int64_t added = std::ranges::count(list, '\n') - savedLength_;
  if (added <= savedLength_ / 16) return;
  store_.add({.key = kKey, .costMicros = static_cast<uint32_t>(added * kMicrosSavedPerClass)},
             {reinterpret_cast<const uint8_t*>(list.data()), list.size()});
}

}  // namespace moka::jit::aot
