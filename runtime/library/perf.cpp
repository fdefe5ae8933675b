// jdk.internal.perf.Perf, through which the JDK adds counters to this process, and jps and jstat read those of others.
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>

#include "runtime/base/counter_file.h"
#include "runtime/base/log.h"
#include "runtime/base/perf_data.h"
#include "runtime/library/bindings.h"
#include "runtime/library/jni/jni_support.h"

namespace moka::library {
namespace {

using perf_data::Units;
using perf_data::Variability;

Result<Handle> createLong(Thread& self, Handle /*perf*/, Handle name, int32_t variabilityNumber, int32_t unitsNumber,
                          int64_t value) {
  Variability variability{variabilityNumber};
  Units units{unitsNumber};
  if (units < Units::None || units > Units::Hertz) {
    return raise(self, Error::IllegalArgument, "unknown units: {}", unitsNumber);
  }
  if (!name) return raise(self, Error::NullPointer);
  if (variability < Variability::Constant || variability > Variability::Variable) {
    return raise(self, Error::IllegalArgument, "unknown variability: {}", variabilityNumber);
  }
  int64_t* place = perf_data::addNumber(textOf(name), variability, units);
  if (place == nullptr) return raise(self, Error::IllegalArgument, "PerfLong name already exists");
  *place = value;
  return jni::newDirectByteBuffer(self, place, sizeof(int64_t));
}

// Creates a string counter. A constant one gets just the room for its value, and a variable one `maxLength` bytes. Both
// have a terminating zero after that.
Result<Handle> createByteArray(Thread& self, Handle /*perf*/, Handle name, int32_t variabilityNumber, int32_t units,
                               Handle value, int32_t maxLength) {
  Variability variability{variabilityNumber};
  if (!name || !value) return raise(self, Error::NullPointer);
  if (variability != Variability::Constant && variability != Variability::Variable) {
    return raise(self, Error::IllegalArgument, "a string cannot have variability {}", variabilityNumber);
  }
  if (Units{units} != Units::String) return raise(self, Error::IllegalArgument, "a string cannot have units {}", units);
  int32_t length = variability == Variability::Constant ? value->length() : maxLength;
  if (length < 0) return raise(self, Error::IllegalArgument, "negative length");
  char* bytes = perf_data::addText(textOf(name), variability, size_t{1} + length);
  if (bytes == nullptr) return raise(self, Error::IllegalArgument, "PerfByteArray name already exists");
  std::copy_n(value->elements<char>(), std::min(value->length(), length), bytes);
  return jni::newDirectByteBuffer(self, bytes, int64_t{length} + 1);
}

constexpr int32_t kReadOnly = 0;

// Returns a buffer over a process's counters. An id of 0 means this process, and a null user means any.
Result<Handle> attach(Thread& self, Handle /*perf*/, Handle user, int32_t process, int32_t mode) {
  if (process == 0 || process == getpid()) {
    return jni::newDirectByteBuffer(self, perf_data::block().data(), std::ssize(perf_data::block()));
  }
  if (mode != kReadOnly) return raise(self, Error::IllegalArgument, "Unsupported access mode");
  std::string userName = textOf(user);
  Checked<std::span<char>> mapped = [&] {
    SafeScope safe(self);
    return counter_file::mapOf(process, userName);
  }();
  if (!mapped) return raiseMessage(self, Error::IllegalArgument, mapped.error().message);
  Result<Handle> buffer = jni::newDirectByteBuffer(self, mapped.value().data(), std::ssize(mapped.value()));
  if (!buffer) munmap(mapped.value().data(), mapped.value().size());
  return buffer;
}

Result<Handle> attachToAnyUser(Thread& self, Handle perf, int32_t process) {
  return attach(self, perf, Handle(), process, kReadOnly);
}

// Unmaps a buffer that attach() has returned. The JDK calls this once nothing refers to it.
void detach(Thread& self, Handle /*perf*/, Handle buffer) {
  auto* start = reinterpret_cast<char*>(getField(self, buffer, "address").asLong());
  if (start != perf_data::block().data()) munmap(start, getField(self, buffer, "capacity").asInt());
}

int64_t highResCounter(Thread& /*self*/) { return log::uptimeNanos(); }
int64_t highResFrequency(Thread& /*self*/) { return 1'000'000'000; }

}  // namespace

void bindPerf() {
  constexpr std::string_view kPerf = "jdk/internal/perf/Perf";
  bindNative<doNothing>(kPerf, "registerNatives");
  bindNative<createLong>(kPerf, "createLong");
  bindNative<createByteArray>(kPerf, "createByteArray");
  bindNative<attach>(kPerf, "attach", "(Ljava/lang/String;II)Ljava/nio/ByteBuffer;");
  bindNative<attachToAnyUser>(kPerf, "attach0");
  bindNative<detach>(kPerf, "detach");
  bindNative<highResCounter>(kPerf, "highResCounter");
  bindNative<highResFrequency>(kPerf, "highResFrequency");
}

}  // namespace moka::library
