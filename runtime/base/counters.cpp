// Creates the VM's counters in the block of perf_data.h, when the library is loaded.
#include "runtime/base/counters.h"

#include "runtime/base/mutex.h"

namespace moka::counters {
namespace {

using perf_data::Units;
using perf_data::Variability;

// Readers divide by this counter to turn ticks into seconds.
[[maybe_unused]] const int64_t kTicksPerSecond =
    *perf_data::addNumber("sun.os.hrt.frequency", Variability::Constant, Units::Hertz) = 1'000'000'000;

}  // namespace

#define X(variable, name, variability, units) const Number variable(name, Variability::variability, Units::units);
MOKA_COUNTERS(X)
#undef X

const Text lastCompiledMethod("sun.ci.lastMethod");
const Text lastRefusedMethod("sun.ci.lastFailedMethod");
const Text lastDiscardedMethod("sun.ci.lastInvalidatedMethod");
const Text collectionCause("sun.gc.cause", kNoCollection);
const Text lastCollectionCause("sun.gc.lastCause", kNoCollection);

Text::Text(std::string_view name, std::string_view initial)
    : bytes_(perf_data::addText(name, perf_data::Variability::Variable, kBytes)) {
  initial.copy(bytes_, kBytes - 1);
}

void Text::set(std::string_view text) const {
  static Mutex mutex(LockRank::Leaf);
  std::lock_guard lock(mutex);
  bytes_[text.copy(bytes_, kBytes - 1)] = '\0';
}

}  // namespace moka::counters
